// The tolerance functions of formulas. Their arguments are x, low, high, and optionally margin and value_at_margin.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace okra {

enum class Sigmoid : uint8_t {
  kGaussian,
  kHyperbolic,
  kLongTail,
  kReciprocal,
  kTanhSquared,
  // These three reach 0 at a finite distance.
  kCosine,
  kLinear,
  kQuadratic,
};

// Returns why `arguments` are invalid, or an empty string. A NaN argument is not an error.
std::string FindToleranceError(Sigmoid sigmoid, std::span<const double> arguments);

// Returns 1 for x in [low, high]. Outside, the result decreases along `sigmoid` and is value_at_margin at a distance of
// margin, or is 0 if margin is 0. A NaN argument gives NaN. `arguments` must be valid.
double ComputeTolerance(Sigmoid sigmoid, std::span<const double> arguments);

}  // namespace okra
