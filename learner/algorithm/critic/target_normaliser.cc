#include "learner/algorithm/critic/target_normaliser.h"

#include <algorithm>
#include <cmath>

namespace okra {

TargetNormaliser::OutputCorrection TargetNormaliser::UpdateAndNormalise(Eigen::VectorXf& targets) {
  constexpr double kEmaRate = 0.1;
  constexpr double kMaxDeviation = 20;  // In standard deviations.
  Eigen::ArrayXd deviations = targets.array().cast<double>() - mean;
  if (stddev > 0) deviations = deviations.max(-kMaxDeviation * stddev).min(kMaxDeviation * stddev);
  const double rate = stddev > 0 ? kEmaRate : 1;
  const auto new_mean = static_cast<float>(mean + rate * deviations.mean());
  const double mean_change = static_cast<double>(new_mean) - mean;
  deviations -= mean_change;
  const double batch_stddev = std::sqrt(deviations.square().mean());
  if (stddev == 0 && batch_stddev == 0) {
    mean = new_mean;
    targets.setZero();
    return {.scale = 0, .offset = 0};
  }
  // The other terms follow a sudden increase, and stay above float32's resolution.
  const double new_stddev =
      std::max({std::lerp(stddev, batch_stddev, rate), batch_stddev / 2, 1e-5 * std::abs(new_mean), 1e-30});
  targets = (deviations / new_stddev).cast<float>();
  const OutputCorrection correction{.scale = static_cast<float>(stddev / new_stddev),
                                    .offset = static_cast<float>(-mean_change / new_stddev)};
  mean = new_mean;
  stddev = static_cast<float>(new_stddev);
  return correction;
}

}  // namespace okra
