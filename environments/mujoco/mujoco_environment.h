#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/environment/environment.h"
#include "environments/mujoco/actuator_model.h"
#include "environments/mujoco/domain_randomiser.h"
#include "environments/mujoco/goal.h"
#include "environments/mujoco/observation_builder.h"
#include "environments/mujoco/physics_stepper.h"
#include "environments/mujoco/terms.h"

namespace okra {

// The environment that a task file defines. Instances on different threads may share a model.
class MujocoEnvironment final : public Environment {
 public:
  // Throws Error if the task is invalid for the model, or TaskKeyError if one key causes the error.
  MujocoEnvironment(const v1::Task& task, const SharedModel& model);

  void SetStage(int stage) override { stage_[0] = stage; }
  void Reset(Rng& rng) override;
  StepResult Step(const RowVector& action) override;
  [[nodiscard]] const RowVectorD& observation() const override { return observation_builder_.observation(); }
  [[nodiscard]] const RowVectorD& reward_terms() const override { return reward_terms_; }
  [[nodiscard]] const std::string& instability_reason() const override { return instability_reason_; }
  [[nodiscard]] std::vector<double> SaveState() override;
  void RestoreState(std::span<const double> state) override;

  // `task` must be the one that was passed to the constructor.
  [[nodiscard]] EnvironmentSpec MakeSpec(const v1::Task& task) const;
  [[nodiscard]] Index observation_dim() const { return observation().size(); }
  [[nodiscard]] Index action_dim() const { return model().nu; }
  // The model has this episode's randomised parameters, and lacks the outputs that DisableUnreadOutputs disables.
  [[nodiscard]] const mjModel& model() const { return *model_; }
  [[nodiscard]] const mjData& data() const { return *data_; }

  // These serve comparisons with other simulators. They start an episode at a given state, step with controls in the
  // model's units, and set the controls from an action without stepping.
  void Reset(std::span<const double> qpos, std::span<const double> qvel);
  StepResult StepWithControls(std::span<const double> controls);
  void SetAction(const RowVector& action) { actuators_.SetAction(action); }

 private:
  void BindTerms(const v1::Task& task);
  // Returns the episode's state other than the physics state, `episode_step_` and `episode_rng_`.
  std::vector<std::span<double>> CollectStateBuffers();
  // Resets the physics, lets `set_start_state` change it, and begins the episode.
  void BeginEpisode(absl::FunctionRef<void()> set_start_state);
  void ResetPhysics();
  // Throws TaskKeyError if no attempt satisfies `max_reset_penetration_`.
  void ApplyResetTerms(Rng& rng);
  void Settle();
  void ComputeContactForces();
  [[nodiscard]] std::string FindPhysicsInstabilityReason() const;
  [[nodiscard]] std::string FindInstabilityReason(double reward) const;
  void ReadQuantities();
  void UpdateGoals();
  StepResult StepAndCheckStability();
  StepResult StepPhysicsAndTerms();

  double control_period_;
  int action_repeat_;
  int max_episode_steps_;
  int settling_timesteps_;
  double max_reset_penetration_;
  bool updates_derived_fields_;
  int keyframe_id_;  // It is -1 if the task has no keyframe.
  bool uses_episode_rng_;
  std::shared_ptr<mjModel> model_;
  DomainRandomiser randomiser_;
  UniqueData data_;
  PhysicsStepper stepper_;
  ActuatorModel actuators_;
  RowVectorD start_qpos_;
  RowVectorD stage_ = RowVectorD::Zero(1);  // Its heap storage remains valid when this object is moved.
  bool reads_contact_forces_ = false;
  bool computes_contact_forces_at_reset_;
  bool contact_forces_include_pushes_;
  std::vector<Goal> goals_;
  std::vector<Quantity> quantities_;
  ObservationBuilder observation_builder_;
  std::vector<RewardTerm> rewards_;
  std::vector<TerminationTerm> terminations_;
  std::vector<ResetTerm> resets_;
  std::optional<Quantity> success_;
  RowVectorD reward_terms_;
  EpisodeRng episode_rng_;
  int episode_step_ = 0;
  std::string instability_reason_;
};

}  // namespace okra
