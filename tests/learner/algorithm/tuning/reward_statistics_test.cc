#include "learner/algorithm/tuning/reward_statistics.h"

#include <algorithm>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

// 100 steps, of which the first `count` have the reward `rare`.
BatchRewardMoments MakeRewardMoments(float usual, float rare, int count, bool terminates = false) {
  Rng rng = MakeTestRng();
  Trajectory batch = MakeRandomExperience(1, {}, 100, rng).trajectory;
  std::fill_n(batch.reward.begin(), 100, usual);
  std::fill_n(batch.reward.begin(), count, rare);
  if (terminates) batch.step_type.back() = StepType::kTerminated;
  return BatchRewardMoments(batch);
}

RewardStatistics Summarise(const BatchRewardMoments& batch) {
  RewardStatistics statistics;
  statistics.Update(batch);
  return statistics;
}

TEST(RewardStatisticsTest, MomentsMatchBernoulliDistribution) {
  const BatchRewardMoments moments = MakeRewardMoments(0, 1, 20, /*terminates=*/true);
  EXPECT_DOUBLE_EQ(moments.mean, 0.2);
  EXPECT_NEAR(moments.stddev, 0.4, 1e-12);
  EXPECT_NEAR(moments.skewness, 1.5, 1e-12);
  EXPECT_DOUBLE_EQ(moments.termination_rate, 0.01);
}

TEST(RewardStatisticsTest, OnlyRareHighRewardsAreSparse) {
  EXPECT_EQ(Summarise(MakeRewardMoments(0, 1, 2)).sparsity, 1);
  EXPECT_EQ(Summarise(MakeRewardMoments(0, 1, 50)).sparsity, 0);
  EXPECT_EQ(Summarise(MakeRewardMoments(0, -1, 2)).sparsity, 0);
}

TEST(RewardStatisticsTest, SparsityIsInvariantToScaleAndOffset) {
  EXPECT_NEAR(Summarise(MakeRewardMoments(0, 1, 20)).sparsity, 0.25, 1e-9);
  EXPECT_NEAR(Summarise(MakeRewardMoments(-500, -499.99F, 20)).sparsity, 0.25, 1e-9);
}

TEST(RewardStatisticsTest, ConstantRewardIsSparseUnlessItPaysForSurvival) {
  EXPECT_TRUE(Summarise(MakeRewardMoments(1, 1, 0)).IsUninformative());
  EXPECT_EQ(Summarise(MakeRewardMoments(1, 1, 0)).sparsity, 1);
  EXPECT_EQ(Summarise(MakeRewardMoments(-1, -1, 0, /*terminates=*/true)).sparsity, 1);
  EXPECT_FALSE(Summarise(MakeRewardMoments(1, 1, 0, /*terminates=*/true)).IsUninformative());
  EXPECT_EQ(Summarise(MakeRewardMoments(1, 1, 0, /*terminates=*/true)).sparsity, 0);
}

TEST(RewardStatisticsTest, SolvedTaskIsNotSparse) {
  RewardStatistics statistics = Summarise(MakeRewardMoments(0, 1, 2));
  for (int i = 0; i < 200; ++i) statistics.Update(MakeRewardMoments(1, 1, 0));
  EXPECT_LT(statistics.sparsity, 0.01);
}

}  // namespace
}  // namespace okra
