#pragma once

#include <mujoco/mujoco.h>

#include <span>
#include <vector>

#include "environments/mujoco/actuator_defaults.h"
#include "environments/mujoco/physics_stepper.h"
#include "okra/v1/task.pb.h"

namespace okra {

// Converts a policy's actions to one simulation's controls, applying the action scale and the delay.
class ActuatorModel {
 public:
  static constexpr Index kMaxActionDim = 1024;
  static constexpr int kMaxDelaySteps = 64;  // The unit is control periods.

  // `data` must be at the start pose, with its derived fields computed. Throws Error.
  ActuatorModel(const v1::Task& task, const mjModel& model, mjData& data);

  [[nodiscard]] const RowVectorD& action() const { return action_; }
  [[nodiscard]] const RowVectorD& action_change() const { return action_change_; }
  [[nodiscard]] const ActionScale& action_scale() const { return defaults_.scale; }
  // Returns a name for each element of an action.
  [[nodiscard]] std::vector<std::string> ListNames() const;
  // Appends the buffers whose contents persist between steps.
  void CollectStateBuffers(std::vector<std::span<double>>& buffers);

  // Initialises the controls, their history and the activations. Call it after the mjData is reset. Throws MujocoError.
  void BeginEpisode();
  // Writes the controls for `action` to mjData::ctrl.
  void SetAction(const RowVector& action);
  // Runs the physics steps of one repeat of an action; `repeat_index` counts from 0. The controls that mjData::ctrl has
  // before the first repeat take effect after `delay` seconds. Throws MujocoError.
  void ApplyControlsAndStep(double delay, int repeat_index, PhysicsStepper& stepper);

 private:
  const mjModel* model_;
  mjData* data_;
  int frame_skip_;
  int timesteps_per_action_;
  ActuatorDefaults defaults_;
  RowVectorD action_, action_change_;
  MatrixD control_history_;  // It holds recent controls, newest first, and is empty without a delay.
};

}  // namespace okra
