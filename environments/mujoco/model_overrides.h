#pragma once

#include "environments/mujoco/model.h"
#include "okra/v1/task.pb.h"

namespace okra {

// Returns a copy of `model` with the task's `model_overrides`, or `model` itself if there are none. Throws TaskKeyError
// if an override is invalid for the model.
SharedModel ApplyModelOverrides(const v1::Task& task, const SharedModel& model);

}  // namespace okra
