#include "learner/algorithm/critic/mlp.h"

#include <utility>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

class MlpTest : public testing::Test {
 protected:
  MlpTest() { SetParameters(0.5F * SampleNormalMatrix(1, network.state().parameters.size(), rng), network); }

  static void SetParameters(RowVector parameters, Mlp& mlp) {
    Mlp::State state = mlp.state();
    state.parameters = std::move(parameters);
    mlp.RestoreState(std::move(state));
  }

  Rng rng = MakeTestRng();
  Mlp network{5, 19, 3, rng};
  Matrix inputs = SampleNormalMatrix(40, 5, rng);
};

TEST_F(MlpTest, LossGradientMatchesFiniteDifferences) {
  const Matrix targets = SampleNormalMatrix(40, 3, rng);
  const auto compute_loss = [&](Index index, float shift) {
    Mlp perturbed = network;
    SetParameters(network.state().parameters + shift * RowVector::Unit(network.state().parameters.size(), index),
                  perturbed);
    return (perturbed.ComputeOutputs(inputs) - targets).cast<double>().squaredNorm() / 80;
  };
  RowVector expected = network.state().parameters;
  for (Index i = 0; i < expected.size(); ++i)
    expected[i] = static_cast<float>((compute_loss(i, 5e-4F) - compute_loss(i, -5e-4F)) / 1e-3);
  EXPECT_TRUE(
      network.ComputeLossGradient(inputs, [&](Matrix& outputs) { outputs -= targets; }).isApprox(expected, 0.01));
}

TEST_F(MlpTest, InputGradientsMatchFiniteDifferences) {
  const Matrix input_gradients = network.ComputeInputGradients(inputs, 2);
  for (const Index i : {0, 1}) {
    const RowVector shift = 5e-4F * RowVector::Unit(5, 3 + i);
    const Eigen::VectorXf difference =
        (network.ComputeOutputs(inputs.rowwise() + shift) - network.ComputeOutputs(inputs.rowwise() - shift)).col(0);
    EXPECT_TRUE(input_gradients.col(i).isApprox(difference / 1e-3F, 0.01));
  }
}

TEST_F(MlpTest, RescaleOutputAppliesAffineMapToOneOutput) {
  Matrix expected = network.ComputeOutputs(inputs);
  expected.col(1) = 3 * expected.col(1).array() - 2;
  network.RescaleOutput(1, 3, -2);
  EXPECT_TRUE(network.ComputeOutputs(inputs).isApprox(expected));
}

TEST_F(MlpTest, FirstAdamStepChangesEachParameterByLearningRate) {
  const RowVector gradient = SampleNormalMatrix(1, network.state().parameters.size(), rng);
  const RowVector initial_parameters = network.state().parameters;
  network.ApplyAdamStep(gradient, 0.01F);
  EXPECT_TRUE((initial_parameters - network.state().parameters).isApprox(0.01F * gradient.cwiseSign(), 1e-3));
}

}  // namespace
}  // namespace okra
