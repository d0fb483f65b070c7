#pragma once

#include "learner/algorithm/tuning/hyperparameter_controller.h"
#include "learner/algorithm/tuning/schedule_options.h"

namespace okra {

// Sets the discount, the lambdas and the weight of the main return and of each auxiliary one. `remaining_fraction` is
// that of the run's budget, and `anneal_fraction` rises from 0 to 1 with the steps so far.
void SetReturns(const ScheduleOptions& schedule, const ControllerState& state, double remaining_fraction,
                double anneal_fraction, Hyperparameters& hyperparameters);

}  // namespace okra
