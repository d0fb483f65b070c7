#include "learner/algorithm/critic/novelty_model.h"

#include <cmath>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

TEST(NoveltyModelTest, MatchesExhaustiveNearestNeighbourSearch) {
  Rng rng = MakeTestRng();
  NoveltyModel model(2);
  model.AddStates(SampleNormalMatrix(1000, 2, rng), rng);
  model.SetKernel(
      {.mean = RowVector::Zero(2), .inverse_std = RowVector{{1, 0.5}}, .inverse_length_scale = RowVector{{3, 4}}});
  const Matrix states = SampleNormalMatrix(30, 2, rng);
  const Eigen::VectorXf novelty = model.ComputeNovelty(states);
  for (Index i = 0; i < states.rows(); ++i) {
    const Matrix differences =
        (model.state().reservoir.rowwise() - states.row(i)) * Eigen::Vector2f(0.6, 0.4).asDiagonal();
    EXPECT_NEAR(novelty[i], std::log(differences.rowwise().squaredNorm().minCoeff() + 0.01) / 2, 1e-3);
  }
}

TEST(NoveltyModelTest, ReservoirSamplesWholeRunUniformly) {
  Rng rng = MakeTestRng();
  NoveltyModel model(1);
  for (int batch = 0; batch < 100; ++batch) model.AddStates(Matrix::Constant(50, 1, static_cast<float>(batch)), rng);
  const auto batches = model.state().reservoir.array();
  EXPECT_NEAR(batches.mean(), 49.5, 6);
  EXPECT_NEAR((batches < 25).cast<double>().mean(), 0.25, 0.09);
}

}  // namespace
}  // namespace okra
