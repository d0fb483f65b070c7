#pragma once

#include <optional>

#include "common/base/parallel.h"
#include "learner/algorithm/option_critic.h"
#include "learner/training/settings_resolver.h"
#include "okra/v1/checkpoint.pb.h"

namespace okra {

// Turns batches of experience into policy broadcasts. It uses no socket, file or clock. Not thread-safe.
class Trainer {
 public:
  struct Update {
    std::optional<v1::PolicyDelta> delta;  // From the previous broadcast. Without one, actors need a keyframe.
    v1::Status metrics;                    // The fields whose Metric option has `per_update`.
  };

  // Resumes from `checkpoint` if it has an agent, and otherwise starts from `initial_policy` if there is one. Updates
  // use `thread_count` threads. Throws Error if either is invalid for the settings and the task.
  Trainer(const ResolvedSettings& settings, const EnvironmentSpec& spec, const v1::Checkpoint& checkpoint,
          const std::optional<Policy>& initial_policy, int thread_count);

  // `batch` must have at least one step. `time_fraction` is as in TrainingProgress. Throws Error if the updated policy
  // is not finite.
  Update TrainOnBatch(const Trajectory& batch, double time_fraction = 0);

  [[nodiscard]] const OptionCritic& agent() const { return agent_; }
  // The policy that actors hold after the last update's broadcast: the agent's, quantised.
  [[nodiscard]] const Policy& broadcast_policy() const { return broadcast_policy_; }

  void SaveState(v1::Checkpoint& checkpoint) const;

 private:
  void RestoreState(const v1::Checkpoint& checkpoint);

  ThreadPool thread_pool_;
  OptionCritic agent_;
  Policy broadcast_policy_;
  double max_broadcast_kl_;
  Rng validation_rng_;
};

}  // namespace okra
