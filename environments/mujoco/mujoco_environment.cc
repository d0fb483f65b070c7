#include "environments/mujoco/mujoco_environment.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string_view>
#include <utility>

#include "environments/mujoco/task_key_error.h"
#include "environments/mujoco/unread_outputs.h"

namespace okra {
namespace {

// mjMAXVAL is MuJoCo's limit for a valid number.
bool IsValid(double value) { return std::abs(value) < mjMAXVAL; }

bool AreValid(const double* values, Index element_count) {
  return (Eigen::Map<const Eigen::ArrayXd>(values, element_count).abs() < mjMAXVAL).all();
}

std::string FormatInvalidValue(std::string_view subject, double value) {
  if (!std::isfinite(value)) return absl::StrCat(subject, " was not a finite number");
  return absl::StrCat(subject, " reached the limit of 1e10 in magnitude; scale it down");
}

int GetKeyframeId(const v1::Task& task, const mjModel& model) {
  return task.has_keyframe()
             ? WithErrorContext("keyframe", [&] { return GetObjectId(model, mjOBJ_KEY, task.keyframe()); })
             : -1;
}

UniqueData MakeStartData(const mjModel& model, int keyframe) {
  UniqueData data = MakeData(model);
  CallMujoco([&] {
    mj_resetDataKeyframe(&model, data.get(), keyframe);
    mj_forward(&model, data.get());
  });
  return data;
}

std::string FormatContactSide(const mjModel& model, const mjContact& contact, int side) {
  const int geom = std::span(contact.geom)[side];
  if (geom < 0) return "a flex";
  const char* name = mj_id2name(&model, mjOBJ_GEOM, geom);
  return name != nullptr ? absl::StrCat("geom '", name, "'") : absl::StrCat("geom ", geom);
}

// The last two values of `state` are the EpisodeRng's state and the episode step.
void ValidateSavedState(std::span<const double> state, size_t expected_size, int max_episode_steps) {
  constexpr std::string_view kPrefix = "invalid environment state: ";
  if (state.size() != expected_size) throw Error(kPrefix, "expected ", expected_size, " values, got ", state.size());
  for (size_t i = 0; i < state.size(); ++i) {
    if (!std::isfinite(state[i])) throw Error(kPrefix, "value ", i, " is ", state[i], "; expected a finite number");
  }
  const double rng_state = state[expected_size - 2], episode_step = state.back();
  if (rng_state < 0 || rng_state > EpisodeRng::max()) {
    throw Error(kPrefix, "the RNG state is ", rng_state, "; expected 0 to ", EpisodeRng::max());
  }
  if (episode_step < 0 || episode_step >= max_episode_steps) {
    throw Error(kPrefix, "the episode step is ", episode_step, "; expected 0 to ", max_episode_steps - 1);
  }
}

}  // namespace

MujocoEnvironment::MujocoEnvironment(const v1::Task& task, const SharedModel& model)
    : control_period_(task.action_repeat() * task.frame_skip() * model->opt.timestep),
      action_repeat_(task.action_repeat()),
      max_episode_steps_(task.time_limit()),
      settling_timesteps_(task.settling_timesteps()),
      max_reset_penetration_(task.max_reset_penetration()),
      updates_derived_fields_(task.update_derived_fields()),
      keyframe_id_(GetKeyframeId(task, *model)),
      uses_episode_rng_(task.has_randomise() || !task.goals().empty() ||
                        std::ranges::any_of(task.observations(), &v1::ObservationTerm::has_noise)),
      model_(CopyModelSharingAssets(model)),
      randomiser_(
          WithErrorContext("randomise", [&] { return DomainRandomiser(task, *model, *model_, control_period_); })),
      data_(MakeStartData(*model_, keyframe_id_)),
      stepper_(*model_, *data_),
      actuators_(task, *model_, *data_),
      start_qpos_(Eigen::Map<RowVectorD>(data_->qpos, model->nq)),
      computes_contact_forces_at_reset_(task.contact_forces_at_reset() && task.compatibility() > 1),
      contact_forces_include_pushes_(task.compatibility() == 1),
      reward_terms_(RowVectorD::Zero(task.rewards_size())) {
  BindTerms(task);
}

void MujocoEnvironment::BindTerms(const v1::Task& task) {
  SymbolTable symbols{.model = &model(),
                      .data = data_.get(),
                      .start_qpos = start_qpos_.data(),
                      .action = actuators_.action().data(),
                      .action_change = actuators_.action_change().data(),
                      .values_by_name = {{"time", ConstSpan(&data_->time, 1)}},
                      .centre_of_mass_includes_static_bodies = task.compatibility() == 1};
  if (!task.changes().empty()) symbols.Define("stage", ConstSpan(stage_.data(), 1));
  BindEach("goals", task.goals(), [&](const v1::Goal& goal) {
    symbols.Define(goal.name(), goals_.emplace_back(goal, symbols, control_period_).value());
  });
  BindEach("quantities", task.quantities(), [&](const v1::ObservationTerm& term) {
    if (term.has_noise()) throw Error("'noise' is allowed only in observations");
    symbols.Define(term.name(), quantities_.emplace_back(Quantity::FromTerm(term, symbols)).values());
  });
  observation_builder_ = ObservationBuilder(task, symbols);
  if (task.rewards().empty()) throw Error("the task has no rewards");
  BindEach("rewards", task.rewards(),
           [&](const auto& term) { rewards_.emplace_back(term, symbols, control_period_ / action_repeat_); });
  BindEach("terminations", task.terminations(), [&](const auto& term) { terminations_.emplace_back(term, symbols); });
  BindEach("resets", task.resets(), [&](const auto& term) { resets_.emplace_back(term, symbols); });
  if (task.has_success())
    success_ = WithErrorContext("success", [&] { return Quantity::FromCondition(task.success(), symbols); });
  reads_contact_forces_ = symbols.reads_contact_forces;
  DisableUnreadOutputs(*model_, symbols.used_sensor_ids);
}

EnvironmentSpec MujocoEnvironment::MakeSpec(const v1::Task& task) const {
  std::vector<std::string> reward_term_names;
  reward_term_names.reserve(rewards_.size());
  for (const RewardTerm& reward : rewards_) reward_term_names.push_back(reward.name());
  return {.observation_names = observation_builder_.ListNames(),
          .action_names = actuators_.ListNames(),
          .action_scale = actuators_.action_scale(),
          .control_period = control_period_,
          .max_episode_steps = max_episode_steps_,
          .reward_term_names = std::move(reward_term_names),
          .reports_success = task.has_success(),
          .stage_boundaries = {task.changes().begin(), task.changes().end()}};
}

void MujocoEnvironment::Reset(Rng& rng) {
  if (uses_episode_rng_) episode_rng_.seed(rng());
  BeginEpisode([&] {
    ApplyResetTerms(rng);
    if (settling_timesteps_ > 0) Settle();
  });
}

void MujocoEnvironment::ResetPhysics() {
  CallMujoco([&] { mj_resetDataKeyframe(&model(), data_.get(), keyframe_id_); });
  data_->time = 0;
  stepper_.InvalidateDerivedFields();
  actuators_.BeginEpisode();
}

void MujocoEnvironment::ApplyResetTerms(Rng& rng) {
  constexpr int kMaxAttempts = 1000;
  const auto is_too_deep = [&](const mjContact& contact) { return -contact.dist > max_reset_penetration_; };
  for (int attempt = 1;; ++attempt) {
    for (ResetTerm& reset : resets_) reset.Apply(rng);
    if (std::isinf(max_reset_penetration_)) return;
    CallMujoco([&] { mj_fwdPosition(&model(), data_.get()); });
    const std::span contacts(data_->contact, data_->ncon);
    const auto contact = std::ranges::find_if(contacts, is_too_deep);
    if (contact == contacts.end()) return;
    if (attempt == kMaxAttempts) {
      throw TaskKeyError("max_reset_penetration", "all ", kMaxAttempts,
                         " sampled start poses exceed max_reset_penetration (", max_reset_penetration_,
                         " m); in the last, ", FormatContactSide(model(), *contact, 0), " penetrates ",
                         FormatContactSide(model(), *contact, 1), " by ", -contact->dist, " m");
    }
    ResetPhysics();
  }
}

// The physics is reset afterwards, because MuJoCo's delay buffers hold timestamps, and an episode starts at time 0.
void MujocoEnvironment::Settle() {
  for (int i = 0; i < settling_timesteps_; ++i) stepper_.Step();
  if (const std::string reason = FindPhysicsInstabilityReason(); !reason.empty()) throw MujocoError(reason);
  constexpr int kSettledState = mjSTATE_QPOS | mjSTATE_QVEL | mjSTATE_ACT;  // NOLINT(*-signed-bitwise)
  std::vector<double> state(mj_stateSize(&model(), kSettledState));
  mj_getState(&model(), data_.get(), state.data(), kSettledState);
  ResetPhysics();
  mj_setState(&model(), data_.get(), state.data(), kSettledState);
}

void MujocoEnvironment::Reset(std::span<const double> qpos, std::span<const double> qvel) {
  BeginEpisode([&] {
    std::ranges::copy(qpos.first(model().nq), data_->qpos);
    std::ranges::copy(qvel.first(model().nv), data_->qvel);
  });
}

void MujocoEnvironment::BeginEpisode(absl::FunctionRef<void()> set_start_state) {
  episode_step_ = 0;
  reward_terms_.setZero();
  randomiser_.SampleParameters(episode_rng_);
  try {
    randomiser_.ApplyParameters(*data_);
    ResetPhysics();
    set_start_state();
    for (Goal& goal : goals_) goal.BeginEpisode(episode_rng_);
    CallMujoco([&] { mj_forward(&model(), data_.get()); });
    if (computes_contact_forces_at_reset_) ComputeContactForces();
    ReadQuantities();
    for (RewardTerm& reward : rewards_) reward.ResetRateBaseline();
    observation_builder_.BeginEpisode(episode_rng_);
    instability_reason_ = FindInstabilityReason(0);
  } catch (const MujocoError& error) {
    instability_reason_ = error.what();
  }
  if (instability_reason_.empty()) return;
  instability_reason_ = "at a reset, " + instability_reason_;
  observation_builder_.SetZero();
}

// MuJoCo adds xfrc_applied, which holds the pushes, to cfrc_ext.
void MujocoEnvironment::ComputeContactForces() {
  if (!reads_contact_forces_) return;
  Eigen::Map<Eigen::Vector3d> force(data_->xfrc_applied + 6 * randomiser_.pushed_body());
  const Eigen::Vector3d push = force;
  if (!contact_forces_include_pushes_) force.setZero();
  CallMujoco([&] { mj_rnePostConstraint(&model(), data_.get()); });
  force = push;
}

std::vector<std::span<double>> MujocoEnvironment::CollectStateBuffers() {
  // The observation and the rewards depend on derived fields from before the last integration, which mj_setState does
  // not restore.
  std::vector<std::span<double>> buffers{observation_builder_.state()};
  for (RewardTerm& reward : rewards_) buffers.push_back(reward.state());
  for (Goal& goal : goals_) buffers.push_back(goal.state());
  actuators_.CollectStateBuffers(buffers);
  randomiser_.CollectStateBuffers(buffers);
  return buffers;
}

std::vector<double> MujocoEnvironment::SaveState() {
  std::vector<double> state(mj_stateSize(&model(), mjSTATE_INTEGRATION));
  mj_getState(&model(), data_.get(), state.data(), mjSTATE_INTEGRATION);
  for (const std::span<double> buffer : CollectStateBuffers()) state.insert(state.end(), buffer.begin(), buffer.end());
  state.push_back(std::stod((std::ostringstream() << episode_rng_).str()));
  state.push_back(episode_step_);
  return state;
}

void MujocoEnvironment::RestoreState(std::span<const double> state) {
  const size_t physics_size = mj_stateSize(&model(), mjSTATE_INTEGRATION);
  size_t expected_size = physics_size + 2;
  for (const std::span<double> buffer : CollectStateBuffers()) expected_size += buffer.size();
  ValidateSavedState(state, expected_size, max_episode_steps_);
  size_t offset = physics_size;
  for (const std::span<double> buffer : CollectStateBuffers()) {
    std::ranges::copy(state.subspan(std::exchange(offset, offset + buffer.size()), buffer.size()), buffer.begin());
  }
  episode_rng_.seed(static_cast<EpisodeRng::result_type>(state[offset]));
  episode_step_ = static_cast<int>(state.back());
  instability_reason_.clear();
  stepper_.InvalidateDerivedFields();
  randomiser_.ApplyParameters(*data_);
  CallMujoco([&] {
    mj_resetData(&model(), data_.get());
    mj_setState(&model(), data_.get(), state.data(), mjSTATE_INTEGRATION);
  });
}

StepResult MujocoEnvironment::StepWithControls(std::span<const double> controls) {
  std::ranges::copy(controls.first(action_dim()), data_->ctrl);
  return StepAndCheckStability();
}

StepResult MujocoEnvironment::Step(const RowVector& action) {
  SetAction(action);
  return StepAndCheckStability();
}

void MujocoEnvironment::ReadQuantities() {
  for (Quantity& quantity : quantities_) quantity.Read();
}

// The reward uses the goals that the policy observed, so goals change between the reward and the next observation.
void MujocoEnvironment::UpdateGoals() {
  bool any_changed = false;
  for (Goal& goal : goals_) any_changed |= goal.Update(episode_step_, episode_rng_);
  if (!any_changed) return;
  if (updates_derived_fields_ && model().nmocap > 0) stepper_.UpdateDerivedFields();  // A marker may have moved.
  ReadQuantities();
  for (RewardTerm& reward : rewards_) reward.ResetRateBaseline();
}

StepResult MujocoEnvironment::StepAndCheckStability() {
  if (!instability_reason_.empty()) return {.unstable = true};
  StepResult result;
  try {
    result = StepPhysicsAndTerms();
    instability_reason_ = FindInstabilityReason(result.reward);
  } catch (const MujocoError& error) {
    instability_reason_ = error.what();
  }
  return instability_reason_.empty() ? result : StepResult{.unstable = true};
}

StepResult MujocoEnvironment::StepPhysicsAndTerms() {
  randomiser_.ApplyRandomPush(*data_, episode_rng_);
  StepResult result;
  reward_terms_.setZero();
  for (int repeat_index = 0; repeat_index < action_repeat_ && !result.terminated; ++repeat_index) {
    actuators_.ApplyControlsAndStep(randomiser_.delay(), repeat_index, stepper_);
    ComputeContactForces();  // It needs the solved contacts, which UpdateDerivedFields replaces.
    // Without this update, derived fields date from before the last integration, as in Gymnasium.
    if (updates_derived_fields_) stepper_.UpdateDerivedFields();
    ReadQuantities();
    result.terminated = std::ranges::any_of(terminations_, &TerminationTerm::IsTerminal);
    for (Index i = 0; RewardTerm& reward : rewards_) {
      const double value = reward.ComputeReward(result.terminated);
      reward_terms_[i++] += value;
      if (reward.has_nonzero_weight()) result.reward += value;
    }
  }
  result.truncated = ++episode_step_ >= max_episode_steps_;
  result.success = result.done() && success_ && std::abs(success_->Read()[0]) > 0;
  UpdateGoals();
  observation_builder_.Update(episode_rng_);
  return result;
}

std::string MujocoEnvironment::FindPhysicsInstabilityReason() const {
  // After each of these warnings MuJoCo continues, from a reset state or with incorrect forces. It does not validate
  // the result of the last integration.
  const auto has_warning = [&](mjtWarning warning) { return data_->warning[warning].number > 0; };
  if (has_warning(mjWARN_CONTACTFULL) || has_warning(mjWARN_CNSTRFULL)) {
    return "MuJoCo ran out of memory for contacts; raise the model's <size memory>";
  }
  if (std::ranges::any_of(std::array{mjWARN_BADQPOS, mjWARN_BADQVEL, mjWARN_BADQACC, mjWARN_BADCTRL}, has_warning) ||
      !AreValid(data_->qpos, model().nq) || !AreValid(data_->qvel, model().nv)) {
    return "the physics became unstable; try a smaller timestep, lower gains or integrator=\"implicitfast\"";
  }
  return "";
}

std::string MujocoEnvironment::FindInstabilityReason(double reward) const {
  if (std::string reason = FindPhysicsInstabilityReason(); !reason.empty()) return reason;
  if (!AreValid(observation().data(), observation_dim())) {
    const Index i = std::ranges::find_if_not(observation(), IsValid) - observation().begin();
    return FormatInvalidValue(absl::StrCat("the observation '", observation_builder_.ListNames()[i], "'"),
                              observation()[i]);
  }
  for (Index i = 0; i < reward_terms_.size(); ++i) {
    if (IsValid(reward_terms_[i])) continue;
    return FormatInvalidValue(absl::StrCat("the reward '", rewards_[i].name(), "'"), reward_terms_[i]);
  }
  return IsValid(reward) ? "" : FormatInvalidValue("the total reward", reward);
}

}  // namespace okra
