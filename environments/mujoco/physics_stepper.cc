#include "environments/mujoco/physics_stepper.h"

#include <utility>

#include "environments/mujoco/mujoco_runtime.h"

namespace okra {

void PhysicsStepper::Step() {
  CallMujoco([this] {
    if (!std::exchange(can_reuse_derived_fields_, false)) {
      mj_step(model_, data_);
    } else if (model_->opt.integrator != mjINT_RK4) {
      mj_step2(model_, data_);
    } else {  // mj_step2 would substitute the Euler integrator.
      mj_forwardSkip(model_, data_, mjSTAGE_VEL, /*skipsensor=*/0);
      mj_checkAcc(model_, data_);
      mj_RungeKutta(model_, data_, 4);
    }
  });
}

void PhysicsStepper::UpdateDerivedFields() {
  CallMujoco([this] { mj_step1(model_, data_); });
  // The position stage wakes sleeping trees, so with sleeping enabled it depends on the applied forces.
  can_reuse_derived_fields_ =
      (static_cast<unsigned>(model_->opt.enableflags) & static_cast<unsigned>(mjENBL_SLEEP)) == 0;
}

}  // namespace okra
