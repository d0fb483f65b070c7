#include "learner/algorithm/tuning/noise_tuner.h"

#include <algorithm>
#include <cmath>

namespace okra {
namespace {

constexpr double kReferenceSigma = 0.4;
constexpr double kTargetRelativeCost = 0.2;  // The cost at which sigma is kReferenceSigma.
constexpr double kMinTunedSigma = 0.14;
constexpr double kMaxDenseSigma = 0.55;
constexpr double kSparseSigma = 0.9;
constexpr double kSparseStepCount = 3e5;  // After this, a reward that has been found is worth more than further noise.

}  // namespace

NoiseTuner NoiseTuner::Make(double initial_sigma) {
  constexpr double kPriorBatchCount = 4;
  return {.log_sigma = std::log(initial_sigma),
          .cost_sum = kPriorBatchCount * kTargetRelativeCost,
          .variance_sum = kPriorBatchCount * kReferenceSigma * kReferenceSigma};
}

void NoiseTuner::Update(const NoiseMeasurement& noise, const BatchRewardMoments& batch, const RewardStatistics& rewards,
                        const TrainingProgress& progress) {
  constexpr double kMaxRelativeCost = 10;  // Limits the effect of one outlier.
  constexpr double kMaxLogChange = 0.04;   // In one update.
  constexpr double kTerminationWeight = 0.15;
  constexpr int64_t kInitialUpdateCount = 30;
  // A termination forfeits the later rewards, so it varies the return as a reward would.
  const double termination_share = rewards.termination_rate / (rewards.termination_rate + 1 - noise.gamma + 1e-9);
  if (const double scale = batch.stddev + kTerminationWeight * std::abs(batch.mean) * termination_share; scale > 0) {
    // The sums span a tenth of the run so far, and at least 16 batches.
    const double decay = 1 - std::min(1.0 / 16, 10.0 * static_cast<double>(progress.batch_step_count) /
                                                    static_cast<double>(progress.step_count));
    cost_sum = decay * cost_sum + std::clamp(noise.cost / scale, -kMaxRelativeCost, kMaxRelativeCost);
    variance_sum = decay * variance_sum + noise.variance;
  }

  // The cost grows more slowly than the variance, so meeting the target exactly would drive sigma to a bound. A
  // weighted geometric mean with the reference is stable. Too much noise does more harm than too little.
  const double ratio = std::sqrt(kTargetRelativeCost / std::max(cost_sum / variance_sum, 1e-3)) / kReferenceSigma;
  const double dense_sigma =
      std::clamp(kReferenceSigma * std::pow(ratio, ratio < 1 ? 0.9 : 0.5), kMinTunedSigma, kMaxDenseSigma);
  double sparse_weight = rewards.sparsity * rewards.sparsity * (1 - termination_share);
  if (!rewards.IsUninformative())
    sparse_weight *= std::min(1.0, kSparseStepCount / static_cast<double>(progress.step_count));
  const double target = std::lerp(std::log(dense_sigma), std::log(kSparseSigma), sparse_weight);
  // More noise makes the rewards vary more, which would call for more noise. So only sparsity raises sigma later on.
  const double max_increase = kMaxLogChange * (progress.update_index < kInitialUpdateCount ? 1 : sparse_weight);
  log_sigma += std::clamp(target - log_sigma, -kMaxLogChange, max_increase);
}

}  // namespace okra
