#pragma once

#include <cstdint>
#include <optional>

namespace okra {

// The parameters of the schedule. Each comment names the setting of docs/settings.md, where its name differs. An
// empty value is automatic.
struct ScheduleOptions {
  int64_t total_step_count = 1;     // steps
  double annealing_step_count = 1;  // settling
  double averaging_fraction = 0;    // averaging
  int max_episode_steps = 1;
  std::optional<double> gamma;
  std::optional<double> initial_gae_lambda;  // trace
  double final_gae_lambda = 0;               // final_trace
  double td_lambda = 0;                      // critic_trace
  std::optional<double> bandwidth;
  int64_t dictionary_update_period = 1;          // refresh
  double max_projection_kl = 0;                  // compression_kl
  std::optional<double> initial_policy_damping;  // damping
  double critic_damping = 0;
  double critic_learning_rate = 0;  // critic_rate
  double replay_ratio = 0;          // reuse
  double initial_kl = 1;            // kl
  bool tunes_kl = false;            // kl is auto
  double final_kl = 1;
  bool tunes_sigma = false;               // sigma is auto
  std::optional<double> final_min_sigma;  // final_sigma
  double max_novelty_weight = 0;          // novelty
  double option_coupling = 0;             // coupling
  double deliberation_cost = 0;           // deliberation
  double option_learning_rate = 0;        // option_rate
};

}  // namespace okra
