#include "learner/algorithm/advantages.h"

#include <cmath>

#include "tests/learner/algorithm/test_problems.h"
#include "tests/support/fixtures.h"

namespace okra {
namespace {

// One-step episodes with the reward -|a|^2, zero means, sigma 0.2 and a zero critic.
class AdvantagesTest : public testing::Test {
 protected:
  AdvantagesTest() {
    Rng rng = MakeTestRng();
    Policy policy = MakeRandomPolicy(2, 0, {.option_count = 1, .action_dim = 2}, rng);
    policy.coefficients.setZero();
    policy.log_sigma.setConstant(std::log(0.2F));
    const auto compute_reward = [](const RowVector& /*state*/, const RowVector& action) {
      return -action.squaredNorm();
    };
    Trajectory batch = CollectTrajectory(policy, 1, compute_reward, rng);
    for (int i = 1; i < 40; ++i) batch.Append(CollectTrajectory(policy, 1, compute_reward, rng));
    batches.AddBatch(batch);
    batches.ComputeForwardPass(
        policy, [](const TrajectoryChunk& chunk) -> Matrix { return Matrix::Zero(chunk.trajectory.row_count(), 1); });
  }

  RecentBatchBuffer batches{1, 20000, 1};
};

TEST_F(AdvantagesTest, NoiseCostIsExpectedLossOfReward) {
  EXPECT_NEAR(EstimateNoiseCost(batches, {}), 2 * 0.04, 0.004);
}

TEST_F(AdvantagesTest, AuxiliaryReturnCountsByWeightNotByScale) {
  // The auxiliary advantages are the opposite of the main ones, and 1,000 times as large.
  for (Index i = 0; i < batches.size(); ++i) {
    batches[i].auxiliary_advantages[kNoveltyReturn] =
        -1000 * ComputeGae(batches[i].trajectory, batches[i].values, 0, 0);
  }
  const auto compute_first_chunk = [&](float weight) {
    Hyperparameters hyperparameters;
    hyperparameters.auxiliary_returns[kNoveltyReturn].weight = weight;
    return ComputeNormalisedAdvantages(batches, hyperparameters).by_chunk.front();
  };
  EXPECT_TRUE(compute_first_chunk(0.9F).isApprox(compute_first_chunk(0), 1e-3));
  EXPECT_LT(compute_first_chunk(1.1F).normalized().dot(compute_first_chunk(0).normalized()), -0.95);
}

}  // namespace
}  // namespace okra
