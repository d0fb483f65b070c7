#include "environments/mujoco/tolerance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "absl/strings/str_cat.h"

namespace okra {
namespace {

struct ToleranceArguments {
  explicit ToleranceArguments(std::span<const double> arguments)
      : x(arguments[0]),
        low(arguments[1]),
        high(arguments[2]),
        margin(arguments.size() > 3 ? arguments[3] : 0),
        value_at_margin(arguments.size() > 4 ? arguments[4] : 0.1) {}

  double x, low, high, margin, value_at_margin;
};

// Returns 1 at a `distance` of 0, and `value_at_one` at a `distance` of 1.
double EvaluateSigmoid(Sigmoid sigmoid, double distance, double value_at_one) {
  switch (sigmoid) {
    case Sigmoid::kGaussian:
      return std::pow(value_at_one, distance * distance);
    case Sigmoid::kHyperbolic:
      return 1 / std::cosh(distance * std::acosh(1 / value_at_one));
    case Sigmoid::kLongTail:
      return 1 / (1 + distance * distance * (1 / value_at_one - 1));
    case Sigmoid::kReciprocal:
      return 1 / (1 + distance * (1 / value_at_one - 1));
    case Sigmoid::kTanhSquared:
      return 1 - std::pow(std::tanh(distance * std::atanh(std::sqrt(1 - value_at_one))), 2);
    case Sigmoid::kCosine:
      return (1 + std::cos(std::min(distance * std::acos(2 * value_at_one - 1), std::numbers::pi))) / 2;
    case Sigmoid::kLinear:
      return std::max(0.0, 1 - distance * (1 - value_at_one));
    case Sigmoid::kQuadratic:
      return std::max(0.0, 1 - distance * distance * (1 - value_at_one));
  }
  std::unreachable();
}

}  // namespace

std::string FindToleranceError(Sigmoid sigmoid, std::span<const double> arguments) {
  if (arguments.size() < 3 || arguments.size() > 5)
    return absl::StrCat("got ", arguments.size(), " arguments; expected (x, low, high[, margin[, value_at_margin]])");
  const auto [x, low, high, margin, value_at_margin] = ToleranceArguments(arguments);
  if (low > high) return absl::StrCat("low is ", low, " and high is ", high, "; expected low <= high");
  if (margin < 0) return absl::StrCat("margin is ", margin, "; expected at least 0");
  const bool reaches_zero = sigmoid >= Sigmoid::kCosine;
  if (value_at_margin < 0 || value_at_margin >= 1 || (value_at_margin == 0 && !reaches_zero)) {
    return absl::StrCat("value_at_margin is ", value_at_margin, "; expected 0 ", reaches_zero ? "<=" : "<",
                        " value_at_margin < 1");
  }
  return "";
}

double ComputeTolerance(Sigmoid sigmoid, std::span<const double> arguments) {
  if (std::ranges::any_of(arguments, [](double argument) { return std::isnan(argument); }))
    return std::numeric_limits<double>::quiet_NaN();
  const auto [x, low, high, margin, value_at_margin] = ToleranceArguments(arguments);
  if (x >= low && x <= high) return 1;
  if (margin == 0) return 0;
  return EvaluateSigmoid(sigmoid, (x < low ? low - x : x - high) / margin, value_at_margin);
}

}  // namespace okra
