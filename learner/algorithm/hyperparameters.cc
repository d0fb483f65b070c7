#include "learner/algorithm/hyperparameters.h"

#include <algorithm>
#include <cmath>

namespace okra {

double LimitGamma(double gamma, int max_episode_steps, double episode_fraction) {
  return std::min(gamma, max_episode_steps / (max_episode_steps + 1 / episode_fraction));
}

double ComputeMeanGamma(const Hyperparameters& hyperparameters) {
  const AuxiliaryReturn& shorter = hyperparameters.auxiliary_returns[kShortReturn];
  const AuxiliaryReturn& longer = hyperparameters.auxiliary_returns[kLongReturn];
  if (shorter.weight + longer.weight == 0) return hyperparameters.gamma;
  const double total_weight = hyperparameters.main_return_weight + shorter.weight + longer.weight;
  const auto compute_factor = [&](double gamma, double weight) { return std::pow(1 - gamma, weight / total_weight); };
  return 1 - compute_factor(hyperparameters.gamma, hyperparameters.main_return_weight) *
                 compute_factor(shorter.gamma, shorter.weight) * compute_factor(longer.gamma, longer.weight);
}

}  // namespace okra
