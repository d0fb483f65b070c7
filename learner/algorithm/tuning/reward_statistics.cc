#include "learner/algorithm/tuning/reward_statistics.h"

#include <algorithm>
#include <cmath>

namespace okra {

BatchRewardMoments::BatchRewardMoments(const Trajectory& batch) {
  Eigen::ArrayXd rewards(batch.step_count());
  for (Index row = 0, step = 0; row < batch.row_count(); ++row) {
    if (!IsSegmentEnd(batch.step_type[row])) rewards[step++] = batch.reward[row];
  }
  min = rewards.minCoeff();
  max = rewards.maxCoeff();
  mean = rewards.mean();
  termination_rate = static_cast<double>(std::ranges::count(batch.step_type, StepType::kTerminated)) /
                     static_cast<double>(rewards.size());
  if (min == max) return;
  stddev = std::sqrt((rewards - mean).square().mean());
  skewness = ((rewards - mean) / stddev).cube().mean();
}

void RewardStatistics::Update(const BatchRewardMoments& batch) {
  constexpr double kEmaRate = 0.02;
  // A reward that is high in 28% of the steps has the first skewness, and one that is high in 8% the second.
  constexpr double kDenseSkewness = 1, kSparseSkewness = 3;
  const double rate = std::max(kEmaRate, 1 / static_cast<double>(++batch_count));
  min_reward = batch_count == 1 ? batch.min : std::min(min_reward, batch.min);
  max_reward = batch_count == 1 ? batch.max : std::max(max_reward, batch.max);
  termination_rate = std::lerp(termination_rate, batch.termination_rate, rate);

  double batch_sparsity = std::clamp((batch.skewness - kDenseSkewness) / (kSparseSkewness - kDenseSkewness), 0.0, 1.0);
  if (batch.stddev == 0) {
    // A constant reward is sparse, unless it is the maximum of a varying reward, or pays for avoiding termination.
    const bool pays_for_survival = termination_rate > 0 && batch.max > 0;
    batch_sparsity = batch.max < max_reward || (min_reward == max_reward && !pays_for_survival) ? 1 : 0;
  }
  sparsity = std::lerp(sparsity, batch_sparsity, rate);
}

}  // namespace okra
