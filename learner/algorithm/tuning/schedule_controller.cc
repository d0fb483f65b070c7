#include "learner/algorithm/tuning/schedule_controller.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "learner/algorithm/tuning/return_schedule.h"

namespace okra {

ScheduleController::ScheduleController(const ScheduleOptions& schedule, AgentOptions agent)
    : schedule_(schedule),
      agent_(std::move(agent)),
      state_{.noise = NoiseTuner::Make(agent_.initial_sigma), .rewards = {}} {}

Hyperparameters ScheduleController::ComputeHyperparameters(const TrainingProgress& progress) const {
  constexpr double kReferenceBatchSize = 2048;  // The batch size at which the KL divergence equals `initial_kl`.
  constexpr double kReplayKlFraction = 0.03;    // An update has many replay samples, so each gets a small KL.
  constexpr int64_t kCriticWarmupSteps = 2048;  // Before this, a neural critic's action gradient is unreliable.
  constexpr int64_t kGramPeriodPerCentre = 8;   // The cost of a factorisation is cubic in the centre count.
  const auto batch_size = static_cast<double>(progress.batch_step_count);
  const auto step_count = static_cast<double>(progress.step_count);

  const double remaining_fraction = ComputeRemainingFraction(progress);
  const double kl = std::lerp(std::min(schedule_.initial_kl, schedule_.final_kl), schedule_.initial_kl,
                              remaining_fraction * remaining_fraction);
  // Damping and a small GAE lambda reduce variance and add bias. Bias limits a long run, so both anneal with the data.
  const double anneal_fraction = step_count / (step_count + schedule_.annealing_step_count);
  // Under a sparse reward, larger updates escape local optima.
  const double sparsity_factor = schedule_.tunes_kl ? 1 + state_.rewards.sparsity / 2 : 1;

  Hyperparameters hyperparameters{
      .bandwidth = schedule_.bandwidth,
      .dictionary_update_period = ComputeDictionaryUpdatePeriod(progress.step_count),
      .max_projection_kl = schedule_.max_projection_kl * kl / schedule_.initial_kl,
      .gram_update_period = kGramPeriodPerCentre * agent_.kernel.centre_budget,
      .gram_sample_size = std::max<int64_t>(agent_.kernel.centre_budget, 256),
      .gram_ema_rate = 0.3,
      .policy_damping = ComputeInitialDamping() * (1 - anneal_fraction),
      .critic_damping = schedule_.critic_damping,
      .critic_iteration_count = 2,
      .critic_learning_rate = static_cast<float>(schedule_.critic_learning_rate),
      .replay_iteration_count = ComputeReplayIterationCount(progress.batch_step_count),
      .max_replay_age = progress.step_count / 2,  // The first policies of a run soon become irrelevant.
      // A larger batch gives a more accurate gradient and fewer updates, so it gets a larger KL divergence.
      .kl = sparsity_factor * kl * std::pow(std::min(batch_size / kReferenceBatchSize, 16.0), 0.75),
      .replay_kl = progress.step_count < kCriticWarmupSteps ? 0 : kl * kReplayKlFraction,
      .option_coupling = static_cast<float>(schedule_.option_coupling),
      .deliberation_cost = static_cast<float>(schedule_.deliberation_cost),
      .option_learning_rate = static_cast<float>(schedule_.option_learning_rate),
      .option_logit_decay = 0.1F,  // Prevents an option from going unused by chance.
      .averaging_rate =
          static_cast<float>(batch_size / std::max(batch_size, schedule_.averaging_fraction * step_count)),
  };
  if (agent_.critic == CriticType::kValueNetwork) {
    hyperparameters.critic_learning_rate *= static_cast<float>(std::lerp(0.3, 1.0, remaining_fraction));
    // Without it, the noise of the updates makes the options drift apart without bound.
    hyperparameters.option_mean_decay =
        static_cast<float>(schedule_.option_coupling * std::min(0.4 * hyperparameters.kl, 0.1));
  }
  SetReturns(schedule_, state_, remaining_fraction, anneal_fraction, hyperparameters);
  SetSigmaBounds(remaining_fraction, hyperparameters);
  return hyperparameters;
}

void ScheduleController::Observe(const Trajectory& batch, const UpdateMeasurements& measurements,
                                 const TrainingProgress& progress) {
  // After a warm start or an extension of the run, the schedules take this many steps, or as many as the run has, to
  // return to their start. The critic and the averaged policy then have time to follow.
  constexpr int64_t kMinRampStepCount = 8000;
  const double ramp_increment = static_cast<double>(progress.batch_step_count) /
                                static_cast<double>(std::max(kMinRampStepCount, progress.step_count));
  state_.max_remaining_fraction = std::min(1.0, ComputeRemainingFraction(progress) + ramp_increment);
  const BatchRewardMoments moments(batch);
  state_.rewards.Update(moments);
  if (schedule_.tunes_sigma) state_.noise.Update(measurements.noise, moments, state_.rewards, progress);
  // The states whose rewards persist, such as those after a fall, may be absent for many batches.
  const double rate = measurements.hurst_exponent > state_.hurst_exponent ? 0.2 : 0.002;
  state_.hurst_exponent = std::lerp(state_.hurst_exponent, measurements.hurst_exponent, rate);
}

double ScheduleController::ComputeRemainingFraction(const TrainingProgress& progress) const {
  const double step_fraction =
      static_cast<double>(progress.step_count) / static_cast<double>(schedule_.total_step_count);
  return std::clamp(1 - std::max(step_fraction, progress.time_fraction), 0.0, state_.max_remaining_fraction);
}

// Each action adds its noise to the gradient. So do terminations, whose advantages have a heavy tail.
double ScheduleController::ComputeInitialDamping() const {
  constexpr double kDampingPerAction = 0.001;
  constexpr double kMinDamping = 0.006;
  const double damping = std::max(kMinDamping, kDampingPerAction * static_cast<double>(agent_.layout.action_dim));
  return schedule_.initial_policy_damping.value_or(state_.rewards.termination_rate > 0 ? damping : damping / 2);
}

void ScheduleController::SetSigmaBounds(double remaining_fraction, Hyperparameters& hyperparameters) const {
  constexpr double kAutomaticFinalRatio = 0.5;
  constexpr double kMaxSigmaRatio = 1.1;  // Between the actions, under a tuned sigma.
  const double sigma = schedule_.tunes_sigma ? std::exp(state_.noise.log_sigma) : agent_.initial_sigma;
  const double final_ratio =
      schedule_.final_min_sigma ? std::min(1.0, *schedule_.final_min_sigma / sigma) : kAutomaticFinalRatio;
  const double used_fraction = 1 - remaining_fraction;
  if (schedule_.tunes_sigma) {
    hyperparameters.min_sigma = sigma * std::pow(final_ratio, used_fraction * used_fraction);
    hyperparameters.max_sigma = kMaxSigmaRatio * hyperparameters.min_sigma;
  } else {
    hyperparameters.min_sigma = sigma * std::pow(final_ratio, used_fraction);
    hyperparameters.max_sigma = sigma;
  }
}

// The cost of a dictionary update is cubic in the centre count, so the period grows with that, up to half the steps so
// far. Each projection also adds error, so the period is at least a tenth of the steps so far.
int64_t ScheduleController::ComputeDictionaryUpdatePeriod(int64_t step_count) const {
  constexpr int64_t kReferenceCentreCount = 512;
  const int64_t period = schedule_.dictionary_update_period;
  const int64_t scaled_period = period * agent_.kernel.centre_budget / kReferenceCentreCount;
  return std::max({period, std::min(scaled_period, step_count / 2), step_count / 10});
}

int ScheduleController::ComputeReplayIterationCount(int64_t batch_step_count) const {
  // These keep one update well below the grace period between SIGTERM and SIGKILL.
  constexpr double kMaxIterationCount = 128;
  constexpr double kMaxMultipliesPerUpdate = 5e11;
  const auto hidden_dim = static_cast<double>(agent_.critic_hidden_dim);
  const auto observation_dim = static_cast<double>(agent_.observation_dim);
  const auto output_dim = static_cast<double>(agent_.layout.output_dim());
  const double feature_count = static_cast<double>(agent_.kernel.centre_budget) + observation_dim;
  const double network_multiplies = hidden_dim * (hidden_dim + observation_dim);
  auto new_step_count = static_cast<double>(batch_step_count);
  double multiplies_per_iteration = kReplayBatchSize * 4 * network_multiplies;  // A fit costs three forward passes.
  if (agent_.critic == CriticType::kValueNetwork) {
    // A larger batch has more new information, so each step needs fewer repetitions.
    new_step_count = std::min(new_step_count, std::sqrt(new_step_count * static_cast<double>(agent_.batch_size)));
  } else {
    // Each of the two networks makes a forward pass for each option.
    const double critic_multiplies = 2 * network_multiplies * static_cast<double>(agent_.layout.option_count + 3);
    const double policy_multiplies = feature_count * (observation_dim + 2 * output_dim);
    multiplies_per_iteration =
        kReplayBatchSize * (critic_multiplies + policy_multiplies) + feature_count * feature_count * output_dim;
  }
  const double target_count = std::round(schedule_.replay_ratio * new_step_count / kReplayBatchSize);
  return static_cast<int>(
      std::max(1.0, std::min({target_count, kMaxIterationCount, kMaxMultipliesPerUpdate / multiplies_per_iteration})));
}

}  // namespace okra
