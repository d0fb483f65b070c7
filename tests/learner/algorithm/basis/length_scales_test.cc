#include "learner/algorithm/basis/length_scales.h"

#include "tests/support/fixtures.h"

namespace okra {
namespace {

TEST(FitKernelParametersTest, FixedBandwidthsDetermineLengthScales) {
  Rng rng = MakeTestRng();
  RunningMoments moments(4);
  moments.Update(SampleNormalMatrix(500, 4, rng));
  const Dictionary::KernelParameters kernel =
      FitKernelParameters({.fixed_bandwidths = RowVector{{0.5, 1, 2, 4}}}, moments, RowVector::Ones(4), 0.8F);
  EXPECT_TRUE(kernel.inverse_length_scale.isApprox(RowVector{{1, 0.5, 0.25, 0.125}})) << kernel.inverse_length_scale;
}

TEST(FitKernelParametersTest, AutomaticBandwidthGrowsWithRootOfRelevantObservationCount) {
  Rng rng = MakeTestRng();
  RunningMoments moments(20);
  moments.Update(SampleNormalMatrix(500, 20, rng));
  const auto compute_bandwidth = [&](Index relevant_count) {
    RowVector relevance = RowVector::Zero(20);
    relevance.head(relevant_count).setOnes();
    return 1 / FitKernelParameters({}, moments, relevance, std::nullopt).inverse_length_scale.norm();
  };
  EXPECT_NEAR(compute_bandwidth(4), 0.76, 1e-5);
  EXPECT_NEAR(compute_bandwidth(16), 1.52, 1e-5);
}

}  // namespace
}  // namespace okra
