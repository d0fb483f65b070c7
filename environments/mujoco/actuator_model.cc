#include "environments/mujoco/actuator_model.h"

#include <algorithm>
#include <cmath>

#include "environments/mujoco/mujoco_runtime.h"
#include "environments/mujoco/task_key_error.h"

namespace okra {

ActuatorModel::ActuatorModel(const v1::Task& task, const mjModel& model, mjData& data)
    : model_(&model),
      data_(&data),
      frame_skip_(task.frame_skip()),
      timesteps_per_action_(task.frame_skip() * task.action_repeat()),
      action_(RowVectorD::Zero(model.nu)),
      action_change_(action_) {
  if (model.nu == 0) throw Error("the model has no actuators");
  if (model.nu > kMaxActionDim) throw Error("the model has ", model.nu, " controls; expected at most ", kMaxActionDim);
  defaults_ = (task.compatibility() == 1 ? ComputeFormat1ActuatorDefaults : ComputeActuatorDefaults)(model, data);
  if (task.has_action_scale()) defaults_.scale.scale.setConstant(task.action_scale());
  if (task.randomise().delay().empty()) return;
  const double max_delay = std::ranges::max(task.randomise().delay());
  const double delay_steps = std::ceil(max_delay / (timesteps_per_action_ * model.opt.timestep));
  if (delay_steps > kMaxDelaySteps)
    throw TaskKeyError("randomise", "a delay of ", max_delay, " s is ", delay_steps,
                       " control periods; expected at most ", kMaxDelaySteps);
  control_history_.resize(static_cast<Index>(delay_steps) + 1, model.nu);
}

std::vector<std::string> ActuatorModel::ListNames() const {
  std::vector<std::string> names;
  for (int i = 0; i < model_->nactuator; ++i) {
    const char* model_name = mj_id2name(model_, mjOBJ_ACTUATOR, i);
    const std::string name = model_name != nullptr ? model_name : absl::StrCat("actuator_", i);
    const int control_count = model_->actuator_ctrlnum[i];
    for (int j = 0; j < control_count; ++j)
      names.push_back(control_count == 1 ? name : absl::StrCat(name, "[", j, "]"));
  }
  return names;
}

void ActuatorModel::CollectStateBuffers(std::vector<std::span<double>>& buffers) {
  buffers.emplace_back(action_.data(), action_.size());
  buffers.emplace_back(control_history_.data(), control_history_.size());
}

void ActuatorModel::BeginEpisode() {
  action_.setZero();
  action_change_.setZero();
  std::ranges::copy(defaults_.controls, data_->ctrl);
  for (auto row : control_history_.rowwise()) row = defaults_.controls;
  std::ranges::copy(defaults_.activations, data_->act);
  for (int i = 0; i < model_->nactuator; ++i) {
    const int sample_count = model_->actuator_history[2 * Index{i}];
    if (sample_count == 0) continue;
    const RowVectorD samples =
        defaults_.controls.segment(model_->actuator_ctrladr[i], model_->actuator_ctrlnum[i]).replicate(1, sample_count);
    CallMujoco([&] { mj_initCtrlHistory(model_, data_, i, nullptr, samples.data()); });
  }
}

void ActuatorModel::SetAction(const RowVector& action) {
  action_change_ = ActionScale::ClipAction(action) - action_;
  action_ = ActionScale::ClipAction(action);
  Eigen::Map<RowVectorD>(data_->ctrl, action_.size()) = defaults_.scale.ComputeControls(action_);
}

void ActuatorModel::ApplyControlsAndStep(double delay, int repeat_index, PhysicsStepper& stepper) {
  Eigen::Map<RowVectorD> controls(data_->ctrl, action_.size());
  if (repeat_index == 0 && control_history_.rows() > 0) {
    for (Index row = control_history_.rows() - 1; row > 0; --row)
      control_history_.row(row) = control_history_.row(row - 1);
    control_history_.row(0) = controls;
  }
  const double delay_substeps = std::round(delay / model_->opt.timestep);
  for (int i = repeat_index * frame_skip_; i < (repeat_index + 1) * frame_skip_; ++i) {
    if (control_history_.rows() > 0) {
      const double row = std::clamp(std::ceil((delay_substeps - i) / timesteps_per_action_), 0.0,
                                    static_cast<double>(control_history_.rows() - 1));
      controls = control_history_.row(static_cast<Index>(row));
    }
    stepper.Step();
  }
}

}  // namespace okra
