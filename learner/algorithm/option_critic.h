#pragma once

#include <memory>
#include <vector>

#include "learner/algorithm/strategy_factory.h"
#include "learner/algorithm/tuning/hyperparameter_controller.h"

namespace okra {

struct UpdateSummary {
  double kl = 0;                  // From the policy before the gradient updates to the policy after them.
  double projection_kl = 0;       // Of the last accepted dictionary update.
  double explained_variance = 0;  // Of the critic on the batch, before fitting it.
  double option_kl = 0;           // Between the action distributions of different options.
  Hyperparameters hyperparameters;
};

// The kernel option-critic of docs/method.md. The same batches give the same policy, on any number of threads.
class OptionCritic {
 public:
  // Everything that carries over from one update to the next.
  struct State {
    Policy policy;
    Matrix averaged_coefficients;
    CriticCoefficients critic_coefficients;
    CriticNetworkState critic_networks;
    FunctionSpace::State space;
    std::vector<RecentBatchBuffer::SavedChunk> recent_batches;
    ReplayBuffer::State replay_buffer;
    ControllerState controller;
    Rng rng;
    int64_t step_count = 0;
    int64_t update_count = 0;
  };

  // `options` must satisfy the conditions in agent_options.h. Throws Error if the action correlations are invalid.
  OptionCritic(AgentOptions options, std::unique_ptr<HyperparameterController> controller);

  // Starts from a trained policy's functions, and keeps the initial covariance. Call before the first update. Throws
  // Error if the policy's dimensions, option count or kernel differ from the agent's, or it has too many centres.
  void WarmStart(const Policy& trained);

  // `batch` must have at least one step. `time_fraction` is as in TrainingProgress.
  UpdateSummary Update(const Trajectory& batch, double time_fraction = 0);

  [[nodiscard]] const AgentOptions& options() const { return options_; }
  [[nodiscard]] int64_t step_count() const { return step_count_; }
  // The newest policy, with which actors explore.
  [[nodiscard]] const Policy& policy() const { return policy_; }
  // The Polyak average of recent policies, in which the noise of the updates cancels. It is the result of training.
  [[nodiscard]] Policy GetAveragedPolicy() const;

  [[nodiscard]] State SaveState() const;
  // `state` must have the dimensions that the options give. Throws Error if it is invalid otherwise.
  void RestoreState(State state);

 private:
  [[nodiscard]] ExpandedFunctions ListExpandedFunctions();

  AgentOptions options_;
  std::unique_ptr<HyperparameterController> controller_;
  Rng rng_;
  FunctionSpace space_;
  Strategies strategies_;
  Policy policy_;
  Matrix averaged_coefficients_;
  RecentBatchBuffer recent_batches_;
  int64_t step_count_ = 0;
  int64_t update_count_ = 0;
};

}  // namespace okra
