#include "learner/algorithm/tuning/schedule_controller.h"

#include <cmath>
#include <cstdint>
#include <string>

#include "learner/training/agent_factory.h"
#include "tests/support/fixtures.h"
#include "tests/support/variants.h"

namespace okra {
namespace {

// For 105 observations and 20 actions.
ScheduleController MakeController(const std::string& assignments, int max_episode_steps = 1000) {
  const v1::Settings settings = ResolveAssignments(assignments, 105, 20).values;
  return {MakeScheduleOptions(settings, max_episode_steps), MakeAgentOptions(settings, 105, 20)};
}

Hyperparameters ComputeSchedule(const std::string& assignments, int64_t step_count, int64_t batch_step_count = 2048) {
  return MakeController("critic=neural kl=0.08 final_kl=0.004 sigma=0.35 damping=0.015 trace=0.86 final_trace=0.97 " +
                        assignments)
      .ComputeHyperparameters({.step_count = step_count, .batch_step_count = batch_step_count});
}

// Lets the controller observe a batch without any reward.
void ObserveZeroRewards(const TrainingProgress& progress, ScheduleController& controller) {
  Rng rng = MakeTestRng();
  Trajectory batch = MakeRandomExperience(1, {}, 10, rng).trajectory;
  batch.reward.assign(batch.reward.size(), 0);
  controller.Observe(batch, {}, progress);
}

TEST(ScheduleControllerTest, SchedulesFollowGreaterOfStepAndTimeProgress) {
  const ScheduleController controller = MakeController("");
  const auto compute_kl = [&](int64_t step_count, double time_fraction) {
    return controller
        .ComputeHyperparameters({.step_count = step_count, .batch_step_count = 2048, .time_fraction = time_fraction})
        .kl;
  };
  EXPECT_DOUBLE_EQ(compute_kl(1000, 0.5), compute_kl(500000, 0));
  EXPECT_DOUBLE_EQ(compute_kl(500000, 0.25), compute_kl(500000, 0));
  EXPECT_LT(compute_kl(500000, 0), compute_kl(1000, 0) / 2);
}

TEST(ScheduleControllerTest, ExtendedRunRaisesKlGradually) {
  ScheduleController finished = MakeController("steps=100k");
  ObserveZeroRewards({.step_count = 100000, .batch_step_count = 2048}, finished);
  ScheduleController extended = MakeController("steps=1G kl=0.08 final_kl=0.004");
  extended.RestoreState(finished.SaveState());
  TrainingProgress progress{.step_count = 102048, .batch_step_count = 2048};
  EXPECT_NEAR(extended.ComputeHyperparameters(progress).kl, 0.004, 1e-4);
  for (; progress.step_count < 300000; progress.step_count += 2048) ObserveZeroRewards(progress, extended);
  EXPECT_NEAR(extended.ComputeHyperparameters(progress).kl, 0.08, 1e-4);
}

TEST(ScheduleControllerTest, NoveltyReplacesConstantRewardUntilTwoThirdsOfRun) {
  ScheduleController controller = MakeController("novelty=0.5");
  ObserveZeroRewards({.step_count = 1, .batch_step_count = 1}, controller);
  const Hyperparameters early = controller.ComputeHyperparameters({.step_count = 2, .batch_step_count = 1});
  EXPECT_NEAR(early.auxiliary_returns[kNoveltyReturn].weight, 0.5, 1e-4);
  EXPECT_EQ(early.main_return_weight, 0);
  const Hyperparameters late = controller.ComputeHyperparameters({.step_count = 670000, .batch_step_count = 1});
  EXPECT_EQ(late.auxiliary_returns[kNoveltyReturn].weight, 0);
  EXPECT_EQ(late.main_return_weight, 1);
}

Hyperparameters ComputeScheduleInState(const std::string& assignments, const ControllerState& state, int64_t step_count,
                                       int max_episode_steps = 1000) {
  ScheduleController controller = MakeController(assignments, max_episode_steps);
  controller.RestoreState(state);
  return controller.ComputeHyperparameters({.step_count = step_count, .batch_step_count = 1});
}

ControllerState MakeState(double hurst_exponent, double sparsity) {
  ControllerState state;
  state.hurst_exponent = hurst_exponent;
  state.rewards.sparsity = sparsity;
  state.rewards.max_reward = 1;
  state.rewards.batch_count = 1;
  return state;
}

TEST(ScheduleControllerTest, AutomaticHorizonGrowsWithinOneEpisode) {
  const ControllerState state = MakeState(/*hurst_exponent=*/1, /*sparsity=*/0);
  EXPECT_LT(ComputeMeanGamma(ComputeScheduleInState("", state, 1)), 0.99);
  EXPECT_GT(ComputeMeanGamma(ComputeScheduleInState("", state, 1000000)), 0.99);
  const Hyperparameters short_episode = ComputeScheduleInState("", state, 1000000, 18);
  EXPECT_NEAR(short_episode.gamma, 0.9, 1e-6);
  EXPECT_NEAR(short_episode.auxiliary_returns[kShortReturn].gamma, 0.9, 1e-6);
  EXPECT_NEAR(short_episode.auxiliary_returns[kLongReturn].gamma, 18.0 / 19, 1e-6);
}

TEST(ScheduleControllerTest, OnlyLongReturnCountsIfDenseRewardsCancel) {
  EXPECT_NEAR(ComputeMeanGamma(ComputeScheduleInState("", MakeState(0.2, 0), 1)), 0.999, 1e-6);
  EXPECT_EQ(ComputeScheduleInState("", MakeState(0.2, 1), 1).main_return_weight, 1);
  EXPECT_EQ(ComputeScheduleInState("gamma=0.9", MakeState(0.2, 0), 1).main_return_weight, 1);
}

TEST(ScheduleControllerTest, SparsityLowersOnlyAutomaticLambda) {
  EXPECT_FLOAT_EQ(ComputeScheduleInState("", MakeState(1, 0), 200000).gae_lambda, (0.8 + 0.93) / 2);
  EXPECT_FLOAT_EQ(ComputeScheduleInState("", MakeState(1, 1), 200000).gae_lambda, 0.8);
  EXPECT_FLOAT_EQ(ComputeScheduleInState("gamma=auto trace=0.99", MakeState(1, 1), 200000).gae_lambda, 0.99);
}

TEST(ScheduleControllerTest, NoveltyFadesInLongRunOnlyAfterRewardIsFound) {
  ControllerState state = MakeState(1, 1);
  EXPECT_EQ(ComputeScheduleInState("steps=1G", state, 5000000).auxiliary_returns[kNoveltyReturn].weight, 0);
  state.rewards.max_reward = 0;
  EXPECT_GT(ComputeScheduleInState("steps=1G", state, 5000000).auxiliary_returns[kNoveltyReturn].weight, 0.6);
}

TEST(ScheduleControllerTest, TerminationsDoubleOnlyAutomaticDamping) {
  ControllerState state;
  EXPECT_NEAR(ComputeScheduleInState("", state, 0).policy_damping, 0.01, 1e-9);
  state.rewards.termination_rate = 0.01;
  EXPECT_NEAR(ComputeScheduleInState("", state, 0).policy_damping, 0.02, 1e-9);
  EXPECT_NEAR(ComputeScheduleInState("damping=0.5", state, 0).policy_damping, 0.5, 1e-9);
}

TEST(ScheduleControllerTest, FixedGammaIsTheOnlyHorizon) {
  EXPECT_EQ(
      ComputeMeanGamma(MakeController("gamma=0.5").ComputeHyperparameters({.step_count = 1, .batch_step_count = 1})),
      0.5);
}

TEST(ScheduleControllerTest, ValueNetworkReplayGrowsWithRootOfBatchSize) {
  const ScheduleController controller = MakeController("reuse=8");
  EXPECT_EQ(controller.ComputeHyperparameters({.step_count = 1024, .batch_step_count = 1024}).replay_iteration_count,
            4);
  EXPECT_EQ(controller.ComputeHyperparameters({.step_count = 16384, .batch_step_count = 16384}).replay_iteration_count,
            16);
}

TEST(ScheduleControllerTest, AnnealingIsHalfCompleteAtSettlingStepCount) {
  const Hyperparameters hyperparameters = ComputeSchedule("", 200000);
  EXPECT_NEAR(hyperparameters.policy_damping, 0.015 / 2, 1e-9);
  EXPECT_FLOAT_EQ(hyperparameters.gae_lambda, (0.86 + 0.97) / 2);
}

TEST(ScheduleControllerTest, KlDecaysQuadraticallyToFinalKl) {
  EXPECT_NEAR(ComputeSchedule("", 200000).kl, 0.004 + 0.076 * 0.64, 1e-9);
  EXPECT_NEAR(ComputeSchedule("", 1000000).kl, 0.004, 1e-9);
  EXPECT_NEAR(ComputeSchedule("", 2000000).kl, 0.004, 1e-9);
}

TEST(ScheduleControllerTest, KlScalesWithBatchSizeUpToFactorOfEight) {
  EXPECT_NEAR(ComputeSchedule("", 1000000, 128).kl, 0.004 / 8, 1e-9);
  EXPECT_NEAR(ComputeSchedule("", 1000000, 32768).kl, 0.004 * 8, 1e-9);
  EXPECT_NEAR(ComputeSchedule("", 1000000, 65536).kl, 0.004 * 8, 1e-9);
}

TEST(ScheduleControllerTest, MaxProjectionKlDecaysWithKl) {
  EXPECT_NEAR(ComputeSchedule("", 1000000, 128).max_projection_kl, 0.03 * 0.004 / 0.08, 1e-9);
}

TEST(ScheduleControllerTest, ReplayKlIsZeroDuringCriticWarmup) {
  EXPECT_EQ(ComputeSchedule("final_kl=0.08", 2047, 256).replay_kl, 0);
  EXPECT_NEAR(ComputeSchedule("final_kl=0.08", 2048, 256).replay_kl, 0.03 * 0.08, 1e-9);
}

TEST(ScheduleControllerTest, MinSigmaDecaysGeometricallyToFinalSigma) {
  EXPECT_NEAR(ComputeSchedule("", 500000).min_sigma, std::sqrt(0.35 * 0.1), 1e-9);
  EXPECT_NEAR(ComputeSchedule("", 1000000).min_sigma, 0.1, 1e-9);
  EXPECT_EQ(ComputeSchedule("", 1000000).max_sigma, 0.35);
}

TEST(ScheduleControllerTest, FinalValuesDoNotReverseAnnealingDirection) {
  const Hyperparameters hyperparameters = ComputeSchedule("kl=0.001 sigma=0.05 trace=0.99", 500000);
  EXPECT_NEAR(hyperparameters.kl, 0.001, 1e-9);
  EXPECT_NEAR(hyperparameters.min_sigma, 0.05, 1e-9);
  EXPECT_FLOAT_EQ(hyperparameters.gae_lambda, 0.99);
}

TEST(ScheduleControllerTest, AveragingRateIsBatchFractionOfAveragedSteps) {
  EXPECT_FLOAT_EQ(ComputeSchedule("", 200000).averaging_rate, 2048 / 10000.0);
  EXPECT_EQ(ComputeSchedule("averaging=0", 200000).averaging_rate, 1);
}

TEST(ScheduleControllerTest, DictionaryUpdatePeriodIsAtLeastTenthOfStepCount) {
  EXPECT_EQ(ComputeSchedule("", 200000).dictionary_update_period, 20000);
}

TEST(ScheduleControllerTest, DictionaryUpdatePeriodScalesWithCentreCountUpToHalfOfStepCount) {
  EXPECT_EQ(ComputeSchedule("centres=2048", 20000).dictionary_update_period, 16384);
  EXPECT_EQ(ComputeSchedule("centres=2048", 100000).dictionary_update_period, 50000);
  EXPECT_EQ(ComputeSchedule("centres=2048", 200000).dictionary_update_period, 4 * 16384);
}

TEST(ScheduleControllerTest, GramUpdatesScaleWithCentreCount) {
  EXPECT_EQ(ComputeSchedule("centres=100", 20000).gram_update_period, 800);
  EXPECT_EQ(ComputeSchedule("centres=100", 20000).gram_sample_size, 256);
  EXPECT_EQ(ComputeSchedule("centres=1000", 20000).gram_sample_size, 1000);
}

TEST(ScheduleControllerTest, PassesConstantSettingsThrough) {
  const Hyperparameters hyperparameters = ComputeSchedule(
      "gamma=0.5 critic_trace=0.25 bandwidth=2 critic_damping=3 critic_rate=0.0625 coupling=0.75 deliberation=4 "
      "option_rate=5",
      20000);
  EXPECT_EQ(hyperparameters.gamma, 0.5);
  EXPECT_EQ(hyperparameters.td_lambda, 0.25);
  EXPECT_EQ(hyperparameters.bandwidth, 2);
  EXPECT_EQ(hyperparameters.critic_damping, 3);
  EXPECT_EQ(hyperparameters.critic_learning_rate, 0.0625);
  EXPECT_EQ(hyperparameters.option_coupling, 0.75);
  EXPECT_EQ(hyperparameters.deliberation_cost, 4);
  EXPECT_EQ(hyperparameters.option_learning_rate, 5);
}

TEST(ScheduleControllerTest, ReplayIterationCountFollowsReplayRatioWithinBounds) {
  EXPECT_EQ(ComputeSchedule("", 100000, 1).replay_iteration_count, 1);
  EXPECT_EQ(ComputeSchedule("", 100000, 256).replay_iteration_count, 8);
  EXPECT_EQ(ComputeSchedule("", 100000, 100000).replay_iteration_count, 128);
}

TEST(ScheduleControllerTest, ReplayIterationCountIsLimitedByMultiplyBudget) {
  EXPECT_EQ(ComputeSchedule("hidden=1024", 100000, 256).replay_iteration_count, 8);
  EXPECT_EQ(ComputeSchedule("hidden=1024", 100000, 100000).replay_iteration_count, 20);  // 2.5e10 multiplies each.
  EXPECT_EQ(ComputeSchedule("hidden=1024 options=32", 100000, 100000).replay_iteration_count, 2);  // 1.7e11 each.
}

}  // namespace
}  // namespace okra
