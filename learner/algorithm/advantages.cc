#include "learner/algorithm/advantages.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/parallel.h"

namespace okra {
namespace {

using ChunkVectors = std::vector<Eigen::VectorXf>;

// In standard deviations. Without clipping, a few falls would dominate the gradient; a tighter bound would hide them.
constexpr float kMinAdvantage = -6;
constexpr float kMaxAdvantage = 4;

// In both functions, the final row of each segment is 0, and stays 0.
void SubtractMean(const RecentBatchBuffer& batches, ChunkVectors& advantages) {
  double mean = 0;
  for (Index i = 0; i < batches.size(); ++i) mean += batches[i].weight * advantages[i].sum();
  for (Index i = 0; i < batches.size(); ++i) {
    for (Index row = 0; row < advantages[i].size(); ++row) {
      if (!IsSegmentEnd(batches[i].trajectory.step_type[row])) advantages[i][row] -= static_cast<float>(mean);
    }
  }
}

// Returns the previous standard deviation.
float StandardiseAdvantages(const RecentBatchBuffer& batches, ChunkVectors& advantages) {
  SubtractMean(batches, advantages);
  double variance = 0;
  for (Index i = 0; i < batches.size(); ++i) variance += batches[i].weight * advantages[i].cast<double>().squaredNorm();
  const float stddev = std::max(static_cast<float>(std::sqrt(variance)), 1e-25F);
  for (Eigen::VectorXf& values : advantages) values /= stddev;
  return stddev;
}

}  // namespace

NormalisedAdvantages ComputeNormalisedAdvantages(const RecentBatchBuffer& batches,
                                                 const Hyperparameters& hyperparameters) {
  ChunkVectors sum(batches.size());
  ParallelFor(batches.size(), [&](Index i) {
    sum[i] = ComputeGae(batches[i].trajectory, batches[i].values, hyperparameters.gamma, hyperparameters.gae_lambda);
  });
  const float stddev = StandardiseAdvantages(batches, sum);
  for (Eigen::VectorXf& values : sum) values *= hyperparameters.main_return_weight;
  for (int k = 0; k < kAuxiliaryReturnCount; ++k) {
    const float weight = hyperparameters.auxiliary_returns.at(k).weight;
    if (weight == 0) continue;
    ChunkVectors auxiliary(batches.size());
    for (Index i = 0; i < batches.size(); ++i) auxiliary[i] = batches[i].auxiliary_advantages.at(k);
    StandardiseAdvantages(batches, auxiliary);
    for (Index i = 0; i < batches.size(); ++i) sum[i] += weight * auxiliary[i];
  }
  StandardiseAdvantages(batches, sum);
  for (Eigen::VectorXf& values : sum) values = values.cwiseMax(kMinAdvantage).cwiseMin(kMaxAdvantage);
  SubtractMean(batches, sum);
  return {.by_chunk = std::move(sum), .stddev = stddev};
}

double EstimateNoiseCost(const RecentBatchBuffer& batches, const Hyperparameters& hyperparameters) {
  std::vector<double> advantage_values, log_prob_values;
  for (Index i = 0; i < batches.size() && batches[i].age == 0; ++i) {
    const Trajectory& trajectory = batches[i].trajectory;
    const Eigen::VectorXf gae =
        ComputeGae(trajectory, batches[i].values, hyperparameters.gamma, hyperparameters.gae_lambda);
    for (Index row = 0; row < gae.size(); ++row) {
      if (IsSegmentEnd(trajectory.step_type[row])) continue;
      advantage_values.push_back(gae[row]);
      log_prob_values.push_back(trajectory.log_prob[row]);
    }
  }
  const auto centre = [](const std::vector<double>& values) -> Eigen::ArrayXd {
    const Eigen::Map<const Eigen::ArrayXd> array(values.data(), std::ssize(values));
    return array - array.mean();
  };
  const Eigen::ArrayXd advantages = centre(advantage_values);
  const double stddev = std::sqrt(advantages.square().mean());
  return (advantages.max(kMinAdvantage * stddev).min(kMaxAdvantage * stddev) * centre(log_prob_values)).mean();
}

}  // namespace okra
