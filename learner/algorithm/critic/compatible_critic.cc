#include "learner/algorithm/critic/compatible_critic.h"

#include "common/base/parallel.h"
#include "common/math/matmul.h"
#include "common/policy/gaussian.h"
#include "learner/algorithm/option_blocks.h"
#include "learner/algorithm/policy_gradient.h"

namespace okra {

void CompatibleCritic::Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches,
                           Rng& rng) {
  KernelCritic::Fit(policy, hyperparameters, batches, rng);

  // Without decay, repeated iterations would cancel the damping and fit noise.
  constexpr float kAdvantageDecay = 0.5F;
  const OutputLayout& layout = policy.layout;
  Matrix& advantage_coefficients = coefficients().advantages;
  advantage_coefficients *= kAdvantageDecay;
  action_gradients_.resize(batches.size());
  std::vector<Matrix> residuals(batches.size());
  const Matrix gradient = ParallelSum(batches.size(), [&](Index i) {
    const TrajectoryChunk& chunk = batches[i];
    residuals[i] = ComputeActionResiduals(layout, chunk.trajectory, chunk.policy_outputs);
    action_gradients_[i] =
        GatherActiveOption(layout, chunk.trajectory, MatMulTransposeB(chunk.features, advantage_coefficients));
    const Eigen::VectorXf errors =
        ComputeGae(chunk.trajectory, chunk.values, hyperparameters.gamma, hyperparameters.gae_lambda) -
        residuals[i].cwiseProduct(action_gradients_[i]).rowwise().sum();
    Matrix output_gradients = Matrix::Zero(errors.size(), layout.mean_count());
    ScatterActiveOption(layout, chunk.trajectory, (chunk.weight * errors).asDiagonal() * residuals[i],
                        output_gradients);
    return MatMulTransposeA(output_gradients, chunk.features);
  });
  Matrix direction = advantage_solver_->Solve(gradient);
  CoupleOptions(hyperparameters, batches, direction);
  LeftMultiplyOptionBlocks(ComputePrecision(policy), direction);

  std::vector<Matrix> changes(batches.size());
  const double curvature = ParallelSum(batches.size(), [&](Index i) {
    changes[i] = GatherActiveOption(layout, batches[i].trajectory, MatMulTransposeB(batches[i].features, direction));
    return 1e-30 +
           batches[i].weight * residuals[i].cwiseProduct(changes[i]).rowwise().sum().cast<double>().squaredNorm();
  });
  const float step_size = ComputeExactStepSize(gradient, direction, curvature);
  advantage_coefficients += step_size * direction;
  for (Index i = 0; i < batches.size(); ++i) action_gradients_[i] += step_size * changes[i];
}

}  // namespace okra
