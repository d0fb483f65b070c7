#pragma once

#include "learner/algorithm/hyperparameters.h"
#include "learner/algorithm/tuning/noise_tuner.h"
#include "learner/algorithm/tuning/reward_statistics.h"

namespace okra {

struct ControllerState {
  // Limits the remaining fraction of the run that the schedules use, so that they never jump back to their start.
  double max_remaining_fraction = 1;
  double hurst_exponent = 0;  // A running estimate; see Critic::EstimateHurstExponent.
  NoiseTuner noise;
  RewardStatistics rewards;
};

struct UpdateMeasurements {
  NoiseMeasurement noise;
  double hurst_exponent = 0;
};

// Chooses the hyperparameters of each update. To keep lock-step runs reproducible, it must not read a clock.
class HyperparameterController {
 public:
  virtual ~HyperparameterController() = default;

  [[nodiscard]] virtual Hyperparameters ComputeHyperparameters(const TrainingProgress& progress) const = 0;

  // Called after each update.
  virtual void Observe(const Trajectory& /*batch*/, const UpdateMeasurements& /*measurements*/,
                       const TrainingProgress& /*progress*/) {}
  // Called before the first update if the agent starts from a trained policy.
  virtual void OnWarmStart() {}

  [[nodiscard]] virtual ControllerState SaveState() const { return {}; }
  virtual void RestoreState(const ControllerState& /*state*/) {}
};

}  // namespace okra
