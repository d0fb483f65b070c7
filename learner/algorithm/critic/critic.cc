#include "learner/algorithm/critic/critic.h"

#include <algorithm>

namespace okra {

float ComputeConstantValue(const RecentBatchBuffer& batches, float gamma) {
  double mean_reward = 0;
  double termination_rate = 0;
  for (Index i = 0; i < batches.size(); ++i) {
    const Trajectory& trajectory = batches[i].trajectory;
    for (const double reward : trajectory.reward) mean_reward += batches[i].weight * reward;
    termination_rate +=
        batches[i].weight * static_cast<double>(std::ranges::count(trajectory.step_type, StepType::kTerminated));
  }
  constexpr double kMinDiscountRate = 1e-4;  // For an undiscounted return without terminations.
  return static_cast<float>(mean_reward / std::max(1 - gamma * (1 - termination_rate), kMinDiscountRate));
}

double ComputeExplainedVariance(const RecentBatchBuffer& batches, const Hyperparameters& hyperparameters) {
  // Element 0 is for the errors, and element 1 for the returns.
  Eigen::Array2d sums = Eigen::Array2d::Zero();
  Eigen::Array2d sums_of_squares = Eigen::Array2d::Zero();
  double count = 0;
  for (Index i = 0; i < batches.size() && batches[i].age == 0; ++i) {
    const TrajectoryChunk& chunk = batches[i];
    const Eigen::VectorXf errors =
        ComputeGae(chunk.trajectory, chunk.values, hyperparameters.gamma, hyperparameters.td_lambda);
    for (Index row = 0; row < errors.size(); ++row) {
      if (IsSegmentEnd(chunk.trajectory.step_type[row])) continue;
      const Eigen::Array2d sample(errors[row], errors[row] + chunk.values.q(row, chunk.trajectory.option[row]));
      sums += sample;
      sums_of_squares += sample.square();
      ++count;
    }
  }
  const Eigen::Array2d variances = sums_of_squares - sums.square() / count;
  return variances[1] > 0 ? 1 - variances[0] / variances[1] : 0;
}

}  // namespace okra
