#pragma once

#include <cstdint>

#include "learner/algorithm/agent_options.h"
#include "learner/algorithm/tuning/hyperparameter_controller.h"
#include "learner/algorithm/tuning/schedule_options.h"

namespace okra {

// Anneals the hyperparameters over the run's budget, and adapts the exploration to the rewards.
class ScheduleController final : public HyperparameterController {
 public:
  ScheduleController(const ScheduleOptions& schedule, AgentOptions agent);

  [[nodiscard]] Hyperparameters ComputeHyperparameters(const TrainingProgress& progress) const override;
  void Observe(const Trajectory& batch, const UpdateMeasurements& measurements,
               const TrainingProgress& progress) override;
  void OnWarmStart() override { state_.max_remaining_fraction = 0; }

  [[nodiscard]] ControllerState SaveState() const override { return state_; }
  void RestoreState(const ControllerState& state) override { state_ = state; }

 private:
  [[nodiscard]] double ComputeRemainingFraction(const TrainingProgress& progress) const;
  [[nodiscard]] double ComputeInitialDamping() const;
  void SetSigmaBounds(double remaining_fraction, Hyperparameters& hyperparameters) const;
  [[nodiscard]] int64_t ComputeDictionaryUpdatePeriod(int64_t step_count) const;
  [[nodiscard]] int ComputeReplayIterationCount(int64_t batch_step_count) const;

  ScheduleOptions schedule_;
  AgentOptions agent_;
  ControllerState state_;
};

}  // namespace okra
