#include "learner/algorithm/tuning/noise_tuner.h"

#include <cmath>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

// Noise costs `curvature` times its variance, and rewards have the standard deviation `reward_scale`.
double TuneSigma(double curvature, double reward_scale = 1, const RewardStatistics& rewards = {},
                 int64_t batch_step_count = 1000) {
  Rng rng = MakeTestRng();
  BatchRewardMoments batch(MakeRandomExperience(1, {}, 10, rng).trajectory);
  batch.stddev = reward_scale;
  NoiseTuner tuner = NoiseTuner::Make(0.35);
  for (int64_t update = 0; update < 300; ++update) {
    const double variance = std::exp(2 * tuner.log_sigma);
    tuner.Update(
        {.cost = curvature * variance, .variance = variance, .gamma = 0.99}, batch, rewards,
        {.step_count = batch_step_count * (update + 1), .batch_step_count = batch_step_count, .update_index = update});
  }
  return std::exp(tuner.log_sigma);
}

TEST(NoiseTunerTest, SigmaFallsWithItsCost) {
  EXPECT_GT(TuneSigma(0), 0.45);
  EXPECT_LT(TuneSigma(5), 0.8 * TuneSigma(0));
  EXPECT_NEAR(TuneSigma(1000), 0.14, 1e-6);
}

TEST(NoiseTunerTest, SigmaIsInvariantToRewardScale) { EXPECT_NEAR(TuneSigma(5e6, 1e6), TuneSigma(5), 1e-9); }

TEST(NoiseTunerTest, SparseRewardGivesMaxSigma) { EXPECT_NEAR(TuneSigma(1000, 1, {.sparsity = 1}), 0.9, 1e-6); }

TEST(NoiseTunerTest, SparseRewardKeepsMaxSigmaInLongRunOnlyUntilItIsFound) {
  EXPECT_NEAR(TuneSigma(1000, 1, {.max_reward = 0, .sparsity = 1, .batch_count = 1}, 100000), 0.9, 1e-6);
  EXPECT_LT(TuneSigma(1000, 1, {.max_reward = 1, .sparsity = 1, .batch_count = 1}, 100000), 0.15);
}

}  // namespace
}  // namespace okra
