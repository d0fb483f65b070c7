#pragma once

#include <mujoco/mujoco.h>

namespace okra {

// Integrates one simulation. A timestep reuses the work of a preceding UpdateDerivedFields, and gives the same result
// as mj_step, bit for bit.
class PhysicsStepper {
 public:
  // Both must outlive this object.
  PhysicsStepper(const mjModel& model, mjData& data) : model_(&model), data_(&data) {}

  // Runs one physics timestep. Throws MujocoError.
  void Step();
  // Runs MuJoCo's position and velocity stages, with their sensors, for the current state. Throws MujocoError.
  void UpdateDerivedFields();
  // Call it after any change to the model, or to the state other than the controls and the applied forces.
  void InvalidateDerivedFields() { can_reuse_derived_fields_ = false; }

 private:
  const mjModel* model_;
  mjData* data_;
  bool can_reuse_derived_fields_ = false;
};

}  // namespace okra
