#include "learner/algorithm/basis/running_moments.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

namespace okra {
namespace {

// Tukey's fences, [2, observation_dim]: the 5% and 95% quantiles, extended by twice their distance. An observation that
// is mostly constant, such as a contact force, has no fences.
Matrix ComputeOutlierFences(const ConstMatrixRef& observations) {
  constexpr Index kMaxSampleSize = 128;
  const Index size = std::min(kMaxSampleSize, observations.rows());
  Matrix fences(2, observations.cols());
  std::array<float, kMaxSampleSize> storage{};
  const std::span sample = std::span(storage).first(size);
  for (Index column = 0; column < observations.cols(); ++column) {
    for (Index i = 0; i < size; ++i) sample[i] = observations(i * observations.rows() / size, column);
    const auto select = [&](Index rank) {
      std::ranges::nth_element(sample, sample.begin() + rank);
      return sample[rank];
    };
    const float low = select(size / 20);
    const float high = select(size - 1 - size / 20);
    const float margin = high > low ? 2 * (high - low) : std::numeric_limits<float>::infinity();
    fences.col(column) << low - margin, high + margin;
  }
  return fences;
}

}  // namespace

void RunningMoments::Update(const ConstMatrixRef& observations) {
  constexpr double kDecay = 0.98;
  const Matrix fences = ComputeOutlierFences(observations);
  MatrixD batch_sums = MatrixD::Zero(2, observations.cols());
  for (const auto& observation : observations.rowwise()) {
    for (Index i = 0; i < observation.size(); ++i) {
      const double value = std::min(std::max(observation[i], fences(0, i)), fences(1, i));
      batch_sums(0, i) += value;
      batch_sums(1, i) += value * value;
    }
  }
  state_.sums = kDecay * state_.sums + batch_sums / static_cast<double>(observations.rows());
  state_.weight = kDecay * state_.weight + 1;
  state_.max_stddev = state_.max_stddev.cwiseMax(GetRecentStddev());
}

RowVectorD RunningMoments::GetRecentStddev() const {
  return (state_.sums.row(1) / state_.weight - GetMean().cwiseAbs2()).cwiseMax(0).cwiseSqrt();
}

RowVectorD RunningMoments::GetStddev() const { return GetRecentStddev().cwiseMax(0.8 * state_.max_stddev); }

}  // namespace okra
