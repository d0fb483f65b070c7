// Sampling of the random vectors that reset terms and goals specify.
#pragma once

#include <Eigen/Core>
#include <random>
#include <utility>

#include "common/base/error.h"

namespace okra {

// The generator for random events within an episode. Its state is one number, so a saved state can include it.
using EpisodeRng = std::minstd_rand;

// Throws Error unless `centre` and `uniform` broadcast to `size` elements, and `radius` is a value or a range.
template <typename Spec>
void ValidateSampleSpec(const Spec& spec, Eigen::Index size) {
  for (const auto& [key, count] :
       {std::pair{"centre", spec.centre_size()}, std::pair{"uniform", spec.uniform_size()}}) {
    if (count > 1 && count != size)
      throw Error("'", key, "' has ", count, " values; expected ", size == 1 ? "" : "1 or ", size);
  }
  const auto& radius = spec.radius();
  if (radius.size() > 2) throw Error("'radius' has ", radius.size(), " values; expected one value or [min, max]");
  if (radius.size() == 2 && radius[0] > radius[1])
    throw Error("'radius' is [", radius[0], ", ", radius[1], "]; expected [min, max] with min <= max");
}

// Returns a vector that is uniformly distributed on the unit sphere.
template <typename Generator>
Eigen::VectorXd SampleUnitVector(Eigen::Index size, Generator& rng) {
  std::normal_distribution<double> normal;  // NOLINT(misc-const-correctness): sampling mutates it.
  Eigen::VectorXd direction(size);
  for (double& element : direction) element = normal(rng);
  return direction.normalized();
}

// Fills `sample` by rejection sampling. Throws Error if no attempt has a norm within the spec's bounds.
template <typename Spec, typename Generator>
void SampleVector(const Spec& spec, Generator& rng, Eigen::Ref<Eigen::VectorXd> sample) {
  constexpr int kMaxAttempts = 100000;
  const auto get_element = [](const auto& values, int i) { return values.empty() ? 0 : values[i % values.size()]; };
  std::uniform_real_distribution<double> uniform(-1, 1);  // NOLINT(misc-const-correctness): sampling mutates them.
  std::normal_distribution<double> normal;                // NOLINT(misc-const-correctness)
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    for (int i = 0; i < sample.size(); ++i) {
      sample[i] = get_element(spec.centre(), i) + get_element(spec.uniform(), i) * uniform(rng);
      if (spec.has_normal()) sample[i] += spec.normal() * normal(rng);
    }
    if (!spec.radius().empty()) {
      const double radius = std::uniform_real_distribution(spec.radius(0), spec.radius(spec.radius_size() - 1))(rng);
      sample += radius * SampleUnitVector(sample.size(), rng);
    }
    if (sample.norm() > spec.longer_than() && sample.norm() < spec.shorter_than()) return;
  }
  throw Error("none of ", kMaxAttempts, " samples for '", spec.name(), "' had a norm between longer_than (",
              spec.longer_than(), ") and shorter_than (", spec.shorter_than(), ")");
}

}  // namespace okra
