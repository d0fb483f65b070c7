#include "learner/algorithm/critic/value_network_critic.h"

#include <cmath>

#include "tests/learner/algorithm/test_problems.h"
#include "tests/support/fixtures.h"

namespace okra {
namespace {

class ValueNetworkCriticTest : public testing::Test {
 protected:
  ValueNetworkCriticTest() { policy.coefficients.setZero(); }

  // The state halves in each step, so the reward offset + 10 s0 has the value offset / (1 - gamma) + 10 s0 / (1 - gamma
  // / 2). Option 1 earns `option_bonus` more.
  void FitCritic(int episode_length, float offset, float option_bonus = 0) {
    for (int update = 0; update < 100; ++update) {
      Trajectory batch = CollectTrajectory(
          policy, episode_length,
          [&](RowVector& state, const RowVector& /*action*/) {
            state /= 2;
            return offset + 20 * state[0];
          },
          rng);
      for (Index row = 0; row < batch.row_count(); ++row) {
        if (!IsSegmentEnd(batch.step_type[row]) && batch.option[row] == 1) batch.reward[row] += option_bonus;
      }
      batches.AddBatch(batch);
      batches.ComputeForwardPass(
          policy, [&](const TrajectoryChunk& chunk) { return critic.ComputeOptionValues(policy, chunk); });
      critic.Fit(policy, hyperparameters, batches, rng);
    }
  }

  [[nodiscard]] float ComputeValueError(float constant, float slope, Index option = 0) const {
    return (batches[0].values.q.col(option).array() - constant -
            slope * batches[0].trajectory.observation_matrix().col(0).array())
        .abs()
        .mean();
  }

  Rng rng = MakeTestRng();
  Policy policy = MakeRandomPolicy(2, 0, {.option_count = 2, .action_dim = 2}, rng);
  Hyperparameters hyperparameters{.gamma = 0.8F,
                                  .td_lambda = 0.9F,
                                  .critic_learning_rate = 0.001F,
                                  .replay_iteration_count = 2,
                                  .max_replay_age = 10000};
  ReplayBuffer replay_buffer{10000, 32};
  ValueNetworkCritic critic{policy.layout, *policy.dictionary, 32, replay_buffer, rng};
  RecentBatchBuffer batches{1, 500, 2};
};

TEST_F(ValueNetworkCriticTest, BootstrapsOnTruncation) {
  FitCritic(5, 1000);
  EXPECT_LT(ComputeValueError(5000, 10 / 0.6F), 0.5);
}

TEST_F(ValueNetworkCriticTest, LearnsEachOptionsValueWithoutBootstrappingOnTermination) {
  FitCritic(1, 1000, /*option_bonus=*/4);
  EXPECT_LT(ComputeValueError(1000, 10, 0), 0.5);
  EXPECT_LT(ComputeValueError(1004, 10, 1), 0.5);
}

// The transitions are deterministic, so the true advantages are 0. With the main return's values they would be about 2.
TEST_F(ValueNetworkCriticTest, FitsAuxiliaryReturnWithItsOwnDiscount) {
  hyperparameters.auxiliary_returns[kShortReturn] = {.gamma = 0.2F, .gae_lambda = 0, .td_lambda = 0.5F, .weight = 1};
  FitCritic(5, 0);
  EXPECT_THAT(batches[0].auxiliary_advantages[kShortReturn].cwiseAbs().mean(),
              testing::AllOf(testing::Gt(0), testing::Lt(0.2)));
}

// With a state that halves, the returns' standard deviations are proportional to 1 / (1 - gamma / 2).
TEST_F(ValueNetworkCriticTest, EstimatesHurstExponentFromReturnWithoutWeight) {
  hyperparameters.auxiliary_returns[kShortReturn] = {.gamma = 0.2F, .gae_lambda = 0, .td_lambda = 0.5F, .weight = 0};
  EXPECT_EQ(critic.EstimateHurstExponent(hyperparameters), 0);
  FitCritic(5, 0);
  EXPECT_NEAR(critic.EstimateHurstExponent(hyperparameters), std::log(0.9 / 0.6) / std::log(0.8 / 0.2), 0.02);
}

TEST_F(ValueNetworkCriticTest, SensitivityIdentifiesRelevantObservation) {
  FitCritic(1, 0);
  const RowVector sensitivity = critic.ComputeNetworkSensitivity(*policy.dictionary, SampleNormalMatrix(100, 2, rng));
  EXPECT_GT(sensitivity[0], 100 * sensitivity[1]);
}

}  // namespace
}  // namespace okra
