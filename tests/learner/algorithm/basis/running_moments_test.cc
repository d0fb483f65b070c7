#include "learner/algorithm/basis/running_moments.h"

#include "tests/support/fixtures.h"

namespace okra {
namespace {

TEST(RunningMomentsTest, OutliersBarelyChangeMoments) {
  Rng rng = MakeTestRng();
  Matrix observations = SampleNormalMatrix(1000, 1, rng);
  observations.topRows(5).setConstant(1e6);
  RunningMoments moments(1);
  moments.Update(observations);
  EXPECT_NEAR(moments.GetMean()[0], 0, 0.15);
  EXPECT_NEAR(moments.GetStddev()[0], 1.1, 0.2);
}

TEST(RunningMomentsTest, RarelyNonzeroObservationIsNotClipped) {
  Matrix observations = Matrix::Zero(1000, 1);
  observations.topRows(20).setConstant(100);
  RunningMoments moments(1);
  moments.Update(observations);
  EXPECT_NEAR(moments.GetStddev()[0], 14, 1e-6);
}

TEST(RunningMomentsTest, OnlyRoundingErrorCountsAsConstant) {
  Rng rng = MakeTestRng();
  const Matrix noise = SampleNormalMatrix(1000, 4, rng) * Eigen::Vector4f(1e-9, 1e-15, 1, 1e-4).asDiagonal();
  RunningMoments moments(4);
  moments.Update(noise.rowwise() + RowVector{{0, 0, 1000, 1000}});
  EXPECT_THAT(moments.FindVaryingObservations(), testing::ElementsAre(true, false, true, false));
}

}  // namespace
}  // namespace okra
