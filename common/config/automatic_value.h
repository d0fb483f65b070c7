// Settings whose value the learner chooses during training.
#pragma once

#include <optional>

namespace okra {

// How a message stores "auto". It is outside the range of every field that accepts it.
inline constexpr double kAutomaticValue = -1;

// Empty for kAutomaticValue.
inline std::optional<double> GetFixedValue(double value) {
  return value == kAutomaticValue ? std::nullopt : std::optional(value);
}

}  // namespace okra
