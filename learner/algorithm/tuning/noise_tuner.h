#pragma once

#include "learner/algorithm/hyperparameters.h"
#include "learner/algorithm/tuning/reward_statistics.h"

namespace okra {

// What one update measured about the exploration noise.
struct NoiseMeasurement {
  double cost = 0;      // The return that the noise of one step loses on average.
  double variance = 0;  // The mean over the actions.
  double gamma = 0;     // Of that return.
};

// Chooses the standard deviation of the exploration noise, before annealing: a large one where noise costs little
// return compared with the reward's own variation, and a small one where it costs much.
struct NoiseTuner {
  // A prior that is worth a few batches, and keeps sigma at `initial_sigma`.
  static NoiseTuner Make(double initial_sigma);

  void Update(const NoiseMeasurement& noise, const BatchRewardMoments& batch, const RewardStatistics& rewards,
              const TrainingProgress& progress);

  double log_sigma = 0;
  // Decayed sums, whose ratio is the relative cost of a unit variance.
  double cost_sum = 0;
  double variance_sum = 1;
};

}  // namespace okra
