#pragma once

#include <cstdint>

#include "common/rollout/trajectory.h"

namespace okra {

struct BatchRewardMoments {
  explicit BatchRewardMoments(const Trajectory& batch);

  double mean = 0, stddev = 0, skewness = 0, min = 0, max = 0;
  double termination_rate = 0;  // Terminations for each step.
};

// Running statistics of a task's rewards.
struct RewardStatistics {
  void Update(const BatchRewardMoments& batch);

  // Whether all policies so far have been equally good: the reward was constant, and no episode has terminated.
  [[nodiscard]] bool IsUninformative() const {
    return batch_count > 0 && min_reward == max_reward && termination_rate == 0;
  }

  double min_reward = 0, max_reward = 0;  // Of the whole run.
  // From 0 for a dense reward to 1 for one that is rarely above its usual value. It is invariant to the reward's scale,
  // and to its offset unless episodes terminate.
  double sparsity = 0;
  double termination_rate = 0;
  int64_t batch_count = 0;
};

}  // namespace okra
