#include "learner/training/settings_resolver.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "common/base/error.h"
#include "common/config/automatic_value.h"
#include "common/config/yaml.h"
#include "learner/algorithm/agent_options.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {
namespace {

using v1::Settings;

bool UsesNeuralCritic(const Settings& settings) {
  return settings.has_critic() ? settings.critic() == Settings::NEURAL : settings.rule() == Settings::DETERMINISTIC;
}

bool UpdatesPolicyOnReplay(const Settings& settings) {
  return settings.rule() == Settings::DETERMINISTIC && UsesNeuralCritic(settings);
}

Settings MergeUserSettings(const Settings& task, const Settings& user) {
  Settings settings = task;
  if (!user.bandwidths().empty()) settings.clear_bandwidths();
  if (!user.correlations().empty()) settings.clear_correlations();
  settings.MergeFrom(user);
  // A task's batch sizes for on-policy learning would give a replay learner too few updates.
  if (UpdatesPolicyOnReplay(settings) && !UpdatesPolicyOnReplay(task)) {
    if (!user.has_batch()) settings.clear_batch();
    if (!user.has_horizon()) settings.clear_horizon();
    if (!user.has_window()) settings.clear_window();
  }
  // If `batch` and `horizon` conflict, the user's value overrides the task's.
  if (settings.has_batch() && settings.has_horizon() && settings.horizon() > settings.batch()) {
    if (user.has_batch() && !user.has_horizon()) settings.set_horizon(settings.batch());
    if (user.has_horizon() && !user.has_batch()) settings.set_batch(settings.horizon());
  }
  return settings;
}

void SetReplayDefaults(Settings& settings) {
  // Replay makes many updates from each step, so it needs small, frequent batches.
  if (!settings.has_horizon()) settings.set_horizon(std::min(settings.batch(), 64));
  if (!settings.has_batch()) settings.set_batch(std::max(settings.horizon(), 256));
  if (!settings.has_window()) settings.set_window(1);
  if (!settings.has_refresh()) settings.set_refresh(2048);
  if (!settings.has_critic_trace()) settings.set_critic_trace(0.7);
}

void SetReplayCapacity(int default_capacity, int64_t max_value_count, const EnvironmentSpec& spec, Settings& settings) {
  const int64_t capacity = max_value_count / (spec.observation_dim() + spec.action_dim());
  if (!settings.has_replay()) settings.set_replay(static_cast<int>(std::min<int64_t>(default_capacity, capacity)));
}

void SetValueNetworkDefaults(const EnvironmentSpec& spec, Settings& settings) {
  SetReplayCapacity(100000, int64_t{1} << 22, spec, settings);  // Each checkpoint includes the buffer.
  if (!settings.has_hidden()) settings.set_hidden(64);
  if (!settings.has_critic_rate()) settings.set_critic_rate(0.002);
  if (!settings.has_reuse()) settings.set_reuse(8);
  if (!settings.has_damping()) settings.set_damping(kAutomaticValue);
  if (!settings.has_kl()) settings.set_kl(kAutomaticValue);
  if (!settings.has_bandwidth() && settings.bandwidths().empty()) settings.set_bandwidth(kAutomaticValue);
  if (!settings.has_sigma() && settings.exploration() == Settings::LEARNED) settings.set_sigma(kAutomaticValue);
  const bool has_fixed_trace =
      settings.trace() != kAutomaticValue && (settings.has_trace() || settings.has_final_trace());
  if (!settings.has_gamma() && !has_fixed_trace) settings.set_gamma(kAutomaticValue);
  if (settings.gamma() != kAutomaticValue) return;
  // The long return limits the bias, so the main return can have less variance.
  if (!settings.has_trace()) settings.set_trace(kAutomaticValue);
  if (!settings.has_final_trace()) settings.set_final_trace(0.93);
  if (!settings.has_critic_trace()) settings.set_critic_trace(0.85);
}

// A critic on the policy's features needs more of them and a narrower kernel.
void SetOtherCriticDefaults(const EnvironmentSpec& spec, Settings& settings) {
  SetReplayCapacity(settings.replay(), int64_t{1} << 24, spec, settings);
  if (!settings.has_centres()) settings.set_centres(512);
  if (!settings.has_kl()) settings.set_kl(0.08);
  if (!settings.has_batch_growth()) settings.set_batch_growth(0);
  if (!settings.has_novelty()) settings.set_novelty(0);
}

void SetDependentDefaults(const EnvironmentSpec& spec, Settings& settings) {
  if (UsesNeuralCritic(settings)) settings.set_critic(Settings::NEURAL);
  if (settings.rule() == Settings::DETERMINISTIC && !settings.has_exploration()) {
    settings.set_exploration(Settings::SCHEDULED);
  }
  if (UpdatesPolicyOnReplay(settings)) SetReplayDefaults(settings);
  if (settings.critic() == Settings::VALUE_NETWORK) {
    SetValueNetworkDefaults(spec, settings);
  } else {
    SetOtherCriticDefaults(spec, settings);
  }
  if (settings.has_batch() && !settings.has_batch_growth()) settings.set_batch_growth(0);
  if (!settings.has_batch()) settings.set_batch(std::max(settings.batch(), settings.horizon()));
  if (!settings.has_horizon()) settings.set_horizon(std::min(settings.batch(), settings.horizon()));
  if (!settings.has_final_sigma() && settings.sigma() == kAutomaticValue) settings.set_final_sigma(kAutomaticValue);
  if (!settings.has_gamma()) settings.set_gamma(LimitGamma(settings.gamma(), spec.max_episode_steps));
}

std::string FormatCriticName(const Settings& settings) {
  return absl::AsciiStrToLower(Settings::Critic_Name(settings.critic()));
}

void ValidateAutomaticValues(const Settings& settings) {
  if (settings.critic() != Settings::VALUE_NETWORK && (settings.gamma() == kAutomaticValue || settings.novelty() > 0)) {
    throw Error(settings.novelty() > 0 ? "novelty" : "gamma=auto",
                " needs several value functions, which critic=", FormatCriticName(settings),
                " does not have; expected critic=value_network");
  }
  if (settings.sigma() == kAutomaticValue && settings.exploration() != Settings::LEARNED) {
    throw Error("sigma=auto needs exploration=learned, but exploration is ",
                absl::AsciiStrToLower(Settings::Exploration_Name(settings.exploration())));
  }
}

void ValidateRule(const Settings& settings) {
  if (settings.rule() != Settings::DETERMINISTIC) return;
  if (settings.critic() != Settings::NEURAL && settings.critic() != Settings::COMPATIBLE) {
    throw Error("rule=deterministic needs the action gradient of Q_U, which critic=", FormatCriticName(settings),
                " does not model; expected critic=neural or critic=compatible");
  }
  if (settings.exploration() == Settings::LEARNED) {
    throw Error("rule=deterministic has no gradient for the noise, so exploration=learned is invalid; expected ",
                "exploration=scheduled or exploration=fixed");
  }
}

void ValidateCovariance(const Settings& settings, Index action_dim) {
  const bool is_full = settings.covariance() == Settings::FULL;
  if (settings.correlations().empty()) {
    if (!is_full || settings.exploration() == Settings::LEARNED) return;
    throw Error("covariance=full stays diagonal with exploration=",
                absl::AsciiStrToLower(Settings::Exploration_Name(settings.exploration())),
                "; expected correlations or exploration=learned");
  }
  if (!is_full) throw Error("correlations has no effect with covariance=diagonal; expected covariance=full");
  if (const Index pair_count = action_dim * (action_dim - 1) / 2; settings.correlations_size() != pair_count) {
    throw Error("correlations has ", settings.correlations_size(), " values; expected ", pair_count,
                ", one for each pair of the ", action_dim, " actions");
  }
}

void ValidateKernel(const Settings& settings, Index observation_dim) {
  if (!ParseKernelOptions(settings.kernel()).has_linear_term && settings.critic() == Settings::LINEAR) {
    throw Error("critic=linear uses the kernel's linear term, but kernel is '", settings.kernel(),
                "'; expected a sum that includes linear");
  }
  if (!settings.bandwidths().empty() && settings.bandwidths_size() != observation_dim) {
    throw Error("bandwidths has ", settings.bandwidths_size(), " values; expected ", observation_dim,
                ", one for each observation");
  }
}

void ValidateSizes(const Settings& settings, const EnvironmentSpec& spec) {
  constexpr int64_t kMaxReplayValueCount = int64_t{1} << 27;
  const int64_t row_size = spec.observation_dim() + spec.action_dim();
  const bool has_replay_buffer = settings.critic() == Settings::NEURAL || settings.critic() == Settings::VALUE_NETWORK;
  if (has_replay_buffer && settings.replay() * row_size > kMaxReplayValueCount) {
    throw Error("replay (", settings.replay(), ") times observations plus actions (", row_size,
                ") must not exceed 2^27");
  }
  if (settings.horizon() > settings.batch()) {
    throw Error("horizon (", settings.horizon(), ") must not exceed batch (", settings.batch(), ")");
  }
  if (const int64_t feature_count = settings.centres() + spec.observation_dim();
      feature_count * settings.batch() * settings.window() > kMaxFeatureValueCount) {
    throw Error("window (", settings.window(), ") times batch (", settings.batch(),
                ") times centres plus observations (", feature_count, ") must not exceed 2^29");
  }
}

}  // namespace

ResolvedSettings ResolveSettings(const SettingsSources& sources, const EnvironmentSpec& spec) {
  Settings base = sources.defaults;
  base.clear_bandwidths();
  base.clear_correlations();
  base.MergeFrom(sources.task);
  base.MergeFrom(sources.inherited);
  Settings values = MergeUserSettings(base, sources.user);
  SetDependentDefaults(spec, values);
  MaterialiseDefaults(values);
  ValidateRule(values);
  ValidateAutomaticValues(values);
  ValidateCovariance(values, spec.action_dim());
  ValidateKernel(values, spec.observation_dim());
  ValidateSizes(values, spec);
  return {.values = values, .explicit_values = MergeUserSettings(sources.task, sources.user)};
}

double GetInitialSigma(const Settings& settings) {
  return GetFixedValue(settings.sigma()).value_or(Settings().sigma());
}

}  // namespace okra
