// The one place that decides the value of each setting.
#pragma once

#include "common/environment/environment_spec.h"
#include "okra/v1/settings.pb.h"

namespace okra {

// In increasing order of precedence. Only the fields that are present count.
struct SettingsSources {
  // NOLINTBEGIN(readability-redundant-member-init): designated initialisers may then omit them.
  v1::Settings defaults = {};   // Scalars that replace the usual defaults.
  v1::Settings task = {};       // The task file's `settings`.
  v1::Settings inherited = {};  // The scalars that the initial policy or the resumed run implies.
  v1::Settings user = {};       // The caller's own, such as --config and --set.
  // NOLINTEND(readability-redundant-member-init)
};

struct ResolvedSettings {
  v1::Settings values;           // Every scalar is present. Some may be kAutomaticValue.
  v1::Settings explicit_values;  // Only those that the task file or the caller set.
};

// Merges the sources, and fills in the defaults, some of which depend on other settings and on the task. Throws Error
// if the settings conflict or exceed a limit.
ResolvedSettings ResolveSettings(const SettingsSources& sources, const EnvironmentSpec& spec);

// The standard deviation of the exploration noise before the first update.
double GetInitialSigma(const v1::Settings& settings);

}  // namespace okra
