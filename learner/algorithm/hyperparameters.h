#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace okra {

// A return whose standardised advantages are added to those of the main return.
struct AuxiliaryReturn {
  float gamma = 0;  // With 0, the critic does not fit the return, and `weight` must be 0.
  float gae_lambda = 0;
  float td_lambda = 0;
  float weight = 0;
};

// The auxiliary returns: the task's rewards over two other horizons, and the novelty of the visited states.
inline constexpr int kShortReturn = 0, kLongReturn = 1, kNoveltyReturn = 2, kAuxiliaryReturnCount = 3;

// Every tunable value that one update reads. What is fixed for a whole run is in AgentOptions.
struct Hyperparameters {
  // The main return.
  float gamma = 0;
  float gae_lambda = 0;  // For the advantages of the policy gradient.
  float td_lambda = 0;   // For the critic's targets.
  float main_return_weight = 1;
  std::array<AuxiliaryReturn, kAuxiliaryReturnCount> auxiliary_returns = {};  // For a value network.

  // The function space.
  // The kernel's length scale, relative to the RMS length of a standardised state. Empty to fit it to the states.
  std::optional<double> bandwidth = 1;
  int64_t dictionary_update_period = 1;  // In environment steps.
  double max_projection_kl = 0;          // A dictionary update that would change the policy by more is rejected.
  int64_t gram_update_period = 1;        // In environment steps.
  int64_t gram_sample_size = 1;          // The number of states in one estimate of the feature Gram matrix.
  double gram_ema_rate = 1;              // The weight of the newest estimate.
  // The weights of the RKHS norm in the two solvers. A change takes effect at the next update of the Gram matrix.
  double policy_damping = 0;
  double critic_damping = 0;

  // The critic.
  int critic_iteration_count = 1;  // Kernel ridge iterations in one fit of a kernel critic.
  float critic_learning_rate = 0;  // Adam's, for a network.
  int replay_iteration_count = 0;  // Samples of the replay buffer in this update, for a network.
  int64_t max_replay_age = 0;      // In environment steps, for a value network. It is raised to 8 batches if less.

  // The policy.
  double kl = 0;         // The KL divergence of a policy update on recent batches.
  double replay_kl = 0;  // The same on one replay sample. With 0, the policy is not updated on replay samples.
  double min_sigma = 0;  // The bounds of the exploration noise's standard deviation.
  double max_sigma = 0;
  float option_coupling = 0;       // See ApplyOptionCoupling.
  float option_mean_decay = 0;     // The fraction by which each option's mean moves towards the average of all.
  float deliberation_cost = 0;     // The cost of terminating an option, in standard deviations of the advantages.
  float option_learning_rate = 0;  // For the termination and option logits.
  float option_logit_decay = 0;    // The fraction by which those logits move towards their prior.
  float averaging_rate = 1;        // The weight of the newest policy in the Polyak average.
};

struct TrainingProgress {
  int64_t step_count = 0;        // Environment steps so far, including the current batch.
  int64_t batch_step_count = 0;  // Environment steps in the current batch.
  int64_t update_index = 0;      // The number of earlier updates.
  double time_fraction = 0;      // The used fraction of a time budget. It is the only input that may depend on a clock.
};

// Limits the effective horizon to about `episode_fraction` of an episode. Far beyond the time limit, a critic
// bootstraps from states that no episode continues from, and can diverge.
double LimitGamma(double gamma, int max_episode_steps, double episode_fraction = 0.5);

// The discount whose effective horizon is the geometric mean of those of the task's returns, under their weights.
double ComputeMeanGamma(const Hyperparameters& hyperparameters);

// The minimum number of environment steps in one sample of the replay buffer.
inline constexpr int64_t kReplayBatchSize = 2048;

}  // namespace okra
