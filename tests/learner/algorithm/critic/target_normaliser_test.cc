#include "learner/algorithm/critic/target_normaliser.h"

#include "tests/support/fixtures.h"

namespace okra {
namespace {

TEST(TargetNormaliserTest, FirstUpdateStandardisesTargets) {
  TargetNormaliser normaliser;
  Eigen::VectorXf targets = Eigen::Vector2f(7, 13);
  normaliser.UpdateAndNormalise(targets);
  EXPECT_EQ(targets, Eigen::Vector2f(-1, 1));
  EXPECT_EQ(normaliser.mean, 10);
  EXPECT_EQ(normaliser.stddev, 3);
}

TEST(TargetNormaliserTest, CorrectionPreservesValues) {
  TargetNormaliser normaliser{.mean = 5, .stddev = 2};
  Eigen::VectorXf targets = Eigen::Vector2f(-20, 13);
  const auto [scale, offset] = normaliser.UpdateAndNormalise(targets);
  EXPECT_NE(normaliser.stddev, 2);
  for (const float output : {-1.0F, 3.0F}) {
    EXPECT_NEAR(normaliser.mean + normaliser.stddev * (scale * output + offset), 5 + 2 * output, 1e-5);
  }
}

TEST(TargetNormaliserTest, OneOutlierBarelyChangesStatistics) {
  Rng rng = MakeTestRng();
  TargetNormaliser normaliser{.mean = 0, .stddev = 1};
  Eigen::VectorXf targets = SampleNormalMatrix(2000, 1, rng);
  targets[0] = 1e9;
  normaliser.UpdateAndNormalise(targets);
  EXPECT_NEAR(normaliser.mean, 0, 0.02);
  EXPECT_NEAR(normaliser.stddev, 1, 0.02);
}

TEST(TargetNormaliserTest, ConstantTargetsLeaveScaleUndetermined) {
  TargetNormaliser normaliser;
  Eigen::VectorXf targets = Eigen::Vector2f(4, 4);
  normaliser.UpdateAndNormalise(targets);
  EXPECT_TRUE(targets.isZero(0));
  EXPECT_EQ(normaliser.mean, 4);
  EXPECT_EQ(normaliser.stddev, 0);
}

}  // namespace
}  // namespace okra
