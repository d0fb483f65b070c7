#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/config/yaml.h"
#include "learner/training/agent_factory.h"
#include "learner/training/settings_resolver.h"

namespace okra {

// Each rule with each critic that it supports, each kernel and each exploration type, for an action_dim of 2.
inline auto ListVariants() {
  return testing::Values<std::string>(
      "rule=natural", "critic=kernel", "critic=linear", "critic=compatible", "critic=neural", "rule=plain",
      "rule=plain critic=kernel", "rule=plain critic=linear", "rule=plain critic=compatible",
      "rule=plain critic=neural", "rule=deterministic", "rule=deterministic critic=compatible", "kernel=gaussian",
      "kernel=matern", "kernel=linear", "kernel=gaussian+matern+linear", "kernel=fourier", "exploration=fixed",
      "exploration=scheduled", "covariance=full", "covariance=full exploration=fixed correlations=0.6");
}

inline std::string FormatVariantName(const testing::TestParamInfo<std::string>& test) {
  return absl::StrReplaceAll(test.param, {{"=", "_"}, {" ", "_"}, {"+", "_"}, {".", "_"}});
}

// A task of these dimensions, whose episodes are too long to lower the default gamma.
inline EnvironmentSpec MakeTestSpec(Index observation_dim, Index action_dim) {
  EnvironmentSpec spec;
  spec.observation_names.resize(observation_dim);
  spec.action_names.resize(action_dim);
  spec.max_episode_steps = 1000;
  return spec;
}

// Parses "KEY=VALUE KEY=VALUE...". A later assignment overrides an earlier one.
inline v1::Settings ParseSettings(const std::string& assignments) {
  v1::Settings settings;
  for (const std::string_view assignment : absl::StrSplit(assignments, ' ', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> key_and_value = absl::StrSplit(assignment, '=');
    SetField(key_and_value.first, key_and_value.second, settings);
  }
  return settings;
}

// Resolves `assignments` as the user's settings.
inline ResolvedSettings ResolveAssignments(const std::string& assignments, Index observation_dim, Index action_dim) {
  return ResolveSettings({.user = ParseSettings(assignments)}, MakeTestSpec(observation_dim, action_dim));
}

inline OptionCritic MakeTestAgent(const std::string& assignments, Index observation_dim, Index action_dim) {
  return MakeAgent(ResolveAssignments(assignments, observation_dim, action_dim).values,
                   MakeTestSpec(observation_dim, action_dim));
}

}  // namespace okra
