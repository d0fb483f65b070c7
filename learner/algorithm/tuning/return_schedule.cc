#include "learner/algorithm/tuning/return_schedule.h"

#include <algorithm>
#include <cmath>

namespace okra {
namespace {

AuxiliaryReturn MakeReturn(double gamma, double gae_lambda, double td_lambda, double weight) {
  return {.gamma = static_cast<float>(gamma),
          .gae_lambda = static_cast<float>(gae_lambda),
          .td_lambda = static_cast<float>(td_lambda),
          .weight = static_cast<float>(weight)};
}

// Whether a rare reward follows an action is mostly chance, so a sparse reward needs a smaller lambda.
double ComputeGaeLambda(double initial_lambda, double final_lambda, double sparsity, double anneal_fraction) {
  const double dense_lambda = std::lerp(initial_lambda, std::max(initial_lambda, final_lambda), anneal_fraction);
  return std::lerp(dense_lambda, std::lerp(0.75, 0.85, anneal_fraction), sparsity * sparsity);
}

double ComputeNoveltyWeight(const ScheduleOptions& schedule, const RewardStatistics& rewards, double remaining_fraction,
                            double anneal_fraction) {
  // The bonus ends after two thirds of the run, so that the final policy optimises only the task.
  const double weight = schedule.max_novelty_weight * rewards.sparsity * (1 - 1.5 * (1 - remaining_fraction));
  // Once a reward has been found, a long run does not need to explore for longer than a short one.
  return rewards.IsUninformative() ? weight : weight * std::pow(std::min(1.0, 2 * (1 - anneal_fraction)), 2);
}

// The factor, from 0 to 1, on the weights of the main and the short return. Where later rewards cancel earlier ones, as
// within a stroke or a swing, a short horizon sees only the earlier ones, and its strong gradient leads to a local
// optimum. The long return's variance is then small, so it is used alone. Sparse rewards do not cancel.
double ComputeShortHorizonFactor(const ControllerState& state) {
  constexpr double kMinExponent = 0.43, kMaxExponent = 0.68, kMinSparsity = 0.7;
  return std::clamp(std::max((state.hurst_exponent - kMinExponent) / (kMaxExponent - kMinExponent),
                             (state.rewards.sparsity - kMinSparsity) / (1 - kMinSparsity)),
                    0.0, 1.0);
}

}  // namespace

void SetReturns(const ScheduleOptions& schedule, const ControllerState& state, double remaining_fraction,
                double anneal_fraction, Hyperparameters& hyperparameters) {
  constexpr double kMinNoveltyWeight = 0.02;  // Below this, the return is not worth its cost.
  const int episode_steps = schedule.max_episode_steps;
  const double sparsity = state.rewards.sparsity;
  const double gae_lambda = ComputeGaeLambda(schedule.initial_gae_lambda.value_or(0.8), schedule.final_gae_lambda,
                                             schedule.initial_gae_lambda ? 0 : sparsity, anneal_fraction);
  hyperparameters.gamma = static_cast<float>(schedule.gamma.value_or(LimitGamma(0.99, episode_steps)));
  hyperparameters.gae_lambda = static_cast<float>(gae_lambda);
  hyperparameters.td_lambda = static_cast<float>(schedule.td_lambda);

  auto& returns = hyperparameters.auxiliary_returns;
  double task_weight = 1;
  if (const double weight = ComputeNoveltyWeight(schedule, state.rewards, remaining_fraction, anneal_fraction);
      weight >= kMinNoveltyWeight) {
    returns[kNoveltyReturn] = MakeReturn(LimitGamma(0.98, episode_steps), gae_lambda, schedule.td_lambda, weight);
    // The task's advantages are then rounding errors, which standardisation would amplify.
    if (state.rewards.IsUninformative()) task_weight = 0;
  }
  const double short_factor = schedule.gamma ? 1 : ComputeShortHorizonFactor(state);
  hyperparameters.main_return_weight = static_cast<float>(task_weight * short_factor);
  if (schedule.gamma) return;

  // A short horizon has little variance, and a long one little bias. A sparse reward is mostly beyond a short one.
  const double short_weight = 0.4 * remaining_fraction * (1 - sparsity) * short_factor;
  const double long_weight = std::lerp(1.0, std::lerp(0.1, 0.7, anneal_fraction), (1 - sparsity) * short_factor);
  returns[kShortReturn] =
      MakeReturn(LimitGamma(0.95, episode_steps), /*gae_lambda=*/0.75, /*td_lambda=*/0.8, task_weight * short_weight);
  returns[kLongReturn] = MakeReturn(LimitGamma(0.999, episode_steps, /*episode_fraction=*/1),
                                    ComputeGaeLambda(0.86, 0.97, sparsity, anneal_fraction),
                                    /*td_lambda=*/std::lerp(0.95, 0.8, sparsity * sparsity), task_weight * long_weight);
}

}  // namespace okra
