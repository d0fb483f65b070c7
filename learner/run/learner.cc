#include "learner/run/learner.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/base/strings.h"
#include "common/codec/status.h"

namespace okra {
namespace {

// A run that resumes with a smaller `steps` than it has taken is already finished.
v1::Settings RaiseTotalSteps(v1::Settings settings, int64_t step_count) {
  settings.set_steps(std::max(settings.steps(), step_count));
  return settings;
}

int64_t CountRestarts(const v1::Checkpoint& checkpoint) {
  return checkpoint.has_agent() ? checkpoint.status().restarts() + 1 : 0;
}

v1::Status MakeRunStatus(const TrainingTask& task, const v1::Settings& settings, const v1::Checkpoint& checkpoint) {
  v1::Status status;
  status.set_task(task.bundle.name());
  status.set_total_steps(settings.steps());
  status.set_restarts(CountRestarts(checkpoint));
  if (checkpoint.status().has_evaluation_return())
    status.set_evaluation_return(checkpoint.status().evaluation_return());
  status.set_evaluated_steps(checkpoint.status().evaluated_steps());
  return status;
}

v1::Welcome MakeWelcome(const TrainingTask& task, const v1::Settings& settings, const v1::Checkpoint& checkpoint) {
  v1::Welcome welcome;
  welcome.set_restarts(CountRestarts(checkpoint));
  *welcome.mutable_settings() = settings;
  *welcome.mutable_task() = task.bundle.task();
  welcome.set_model(task.compiled_model);
  return welcome;
}

// In the largest valid message, each step ends an episode and thus has two rows. The margin is for a lock-step state,
// and lets a message with too many steps reach the coordinator, which reports the cause.
int ComputeMaxMessageBytes(const EnvironmentSpec& spec, const v1::Settings& settings) {
  const int64_t row_bytes = 4 * (spec.observation_dim() + spec.action_dim()) + 32;
  return static_cast<int>(2 * row_bytes * settings.horizon() + (16 << 20));
}

// The value of the status field `reason`.
std::string_view FormatStopReason(StopReason reason) {
  constexpr std::array kNames{"steps", "request", "max_time", "target_return"};
  return kNames.at(std::to_underlying(reason));
}

}  // namespace

Learner::Learner(const TrainingTask& task, const ResolvedSettings& settings, const LearnerOptions& options)
    : options_(options),
      recorder_(options.output_directory, task.bundle, settings.values),
      security_(options.security, run_directory()),
      resumed_checkpoint_(recorder_.LoadCheckpoint()),
      trainer_(settings, task.environment.spec, resumed_checkpoint_, options.initial_policy, options.thread_count),
      settings_(RaiseTotalSteps(settings.values, step_count())),
      clock_(resumed_checkpoint_.status().seconds()),
      statistics_(task.environment.spec, settings_, resumed_checkpoint_),
      run_status_(MakeRunStatus(task, settings_, resumed_checkpoint_)),
      policies_(task.bundle, task.environment.spec, GetLatestPolicy(), resumed_checkpoint_),
      evaluator_(task.environment, settings_.seed(), resumed_checkpoint_.next_evaluation_step()),
      coordinator_(MakeWelcome(task, settings_, resumed_checkpoint_), task.environment.spec, task.simulator,
                   trainer_.broadcast_policy(), resumed_checkpoint_),
      server_(security_, coordinator_,
              {.get_status = [this] { return GetStatus(); },
               .get_policy = [this](bool best) { return policies_.GetStoredPolicy(best); }},
              ComputeMaxMessageBytes(task.environment.spec, settings_)) {
  resumed_checkpoint_ = {};
  recorder_.StartRecording(task, settings_, MakeCheckpoint());
  last_save_time_ = GetMonotonicSeconds();
  security_.WriteJoinFiles(server_.port());
  // An initial policy is a candidate for the best policy.
  const int episode_count = evaluator_.episode_count();
  if (options.initial_policy && step_count() == 0 &&
      LimitEvaluationEpisodeCount(episode_count, task.environment.spec) == episode_count) {
    evaluator_.StartEvaluation(GetLatestPolicy());
  }
}

// Lock-step must not depend on timing. Without a step limit, it anneals with the step count instead.
double Learner::ComputeTimeFraction() const {
  if (!settings_.lock_step()) return std::min(1.0, clock_.seconds() / std::max(options_.max_seconds, 1e-9));
  if (settings_.steps() < kUnlimitedSteps) return 0;
  return static_cast<double>(step_count()) / static_cast<double>(step_count() + v1::Settings().steps());
}

PolicySnapshot Learner::GetLatestPolicy() const {
  return {.policy = trainer_.agent().GetAveragedPolicy(), .step_count = step_count()};
}

std::optional<StopReason> Learner::GetStopReason() const {
  if (step_count() >= settings_.steps()) return StopReason::kSteps;
  if (server_.IsStopRequested()) return StopReason::kRequest;
  if (clock_.seconds() >= options_.max_seconds) return StopReason::kMaxTime;
  const MutexLock lock(mutex_);
  if (!options_.target_return) return std::nullopt;
  const bool has_reached_target =
      (statistics_.HasFullEpisodeWindow() && statistics_.ComputeMeanReturn() >= *options_.target_return) ||
      (run_status_.has_evaluation_return() && run_status_.evaluation_return() >= *options_.target_return);
  return has_reached_target ? std::optional(StopReason::kTargetReturn) : std::nullopt;
}

std::optional<ActorCoordinator::Batch> Learner::ProcessNextBatch(absl::Duration timeout) {
  std::optional<ActorCoordinator::Batch> batch = coordinator_.WaitForBatch(settings_.steps() - step_count(), timeout);
  clock_.Advance(/*is_training=*/batch || coordinator_.HasActors());
  if (batch) TrainOnBatch(*batch);
  has_unsaved_updates_ |= batch.has_value();
  if (has_unsaved_updates_ && GetMonotonicSeconds() >= last_save_time_ + options_.checkpoint_period_seconds) {
    SaveRun(/*has_finished=*/false);
  }
  return batch;
}

Trajectory Learner::ConcatenateBatch(const ActorCoordinator::Batch& batch) {
  constexpr int64_t kMinUnstableCountToAbort = 1000;
  Trajectory trajectory = batch.messages.front().experience.trajectory.Slice(0, 0);
  for (const QueuedExperience& message : batch.messages) trajectory.Append(message.experience.trajectory);
  const int64_t stable_count = step_count() + trajectory.step_count();
  trajectory.TruncateToStepCount(settings_.steps() - step_count());

  const MutexLock lock(mutex_);
  for (const QueuedExperience& message : batch.messages) statistics_.AddExperience(message.experience);
  const int64_t unstable_count = statistics_.unstable_episode_count();
  if (unstable_count > kMinUnstableCountToAbort && 2 * unstable_count > stable_count) {
    throw Error("the simulation became unstable ", unstable_count, " times in ", stable_count + unstable_count,
                " steps; `okra check` reports the cause");
  }
  return trajectory;
}

void Learner::TrainOnBatch(const ActorCoordinator::Batch& batch) {
  const double start_seconds = clock_.seconds();
  const Trajectory trajectory = ConcatenateBatch(batch);
  if (trajectory.step_count() == 0) {
    coordinator_.ReleaseCredits();
    return;
  }
  Trainer::Update update = trainer_.TrainOnBatch(trajectory, ComputeTimeFraction());
  coordinator_.PublishPolicy(std::move(update.delta), trainer_.broadcast_policy(), step_count());
  update.metrics.set_policy_lag(batch.mean_policy_lag);
  clock_.Advance(/*is_training=*/true);
  bool is_saturated = false;
  {
    const MutexLock lock(mutex_);
    statistics_.AddUpdate(std::move(update.metrics), start_seconds, clock_.seconds());
    is_saturated = statistics_.IsLearnerSaturated(clock_.seconds());
  }
  policies_.SetLatest(GetLatestPolicy());

  // Simulating a step costs far more than training on one, so a saturated learner also limits its evaluation time.
  // Lock-step must not depend on timing.
  if (evaluator_.IsDue(step_count(), /*limit_cpu_time=*/is_saturated && !settings_.lock_step())) {
    evaluator_.StartEvaluation(GetLatestPolicy());
  }
  CollectEvaluation(/*wait=*/settings_.lock_step());
  recorder_.LogUpdate(GetStatus());
}

void Learner::CollectEvaluation(bool wait) {
  std::optional<PolicySnapshot> evaluated = evaluator_.CollectResult(wait);
  if (!evaluated) return;
  {
    const MutexLock lock(mutex_);
    run_status_.set_evaluation_return(evaluated->mean_return);
    run_status_.set_evaluated_steps(evaluated->step_count);
  }
  recorder_.LogEvaluation(GetStatus());
  policies_.UpdateBest(std::move(*evaluated));
}

// The final policy is often the best, so it is compared with any earlier evaluated one.
void Learner::EvaluateFinalPolicy() {
  CollectEvaluation(/*wait=*/true);
  const v1::Status status = GetStatus();
  if (!status.has_evaluation_return() || status.evaluated_steps() == step_count()) return;
  evaluator_.StartEvaluation(GetLatestPolicy());
  CollectEvaluation(/*wait=*/true);
}

v1::Checkpoint Learner::MakeCheckpoint() const {
  v1::Checkpoint checkpoint;
  *checkpoint.mutable_status() = GetStatus();
  checkpoint.mutable_status()->clear_actors();
  trainer_.SaveState(checkpoint);
  policies_.SaveState(checkpoint);
  coordinator_.SaveState(checkpoint);
  checkpoint.set_next_evaluation_step(evaluator_.next_evaluation_step());
  if (std::isfinite(options_.max_seconds)) checkpoint.set_max_seconds(options_.max_seconds);
  if (options_.target_return) checkpoint.set_target_return(*options_.target_return);
  const MutexLock lock(mutex_);
  *checkpoint.mutable_statistics() = statistics_.SaveState();
  return checkpoint;
}

void Learner::SaveRun(bool has_finished) {
  recorder_.SaveCheckpoint(MakeCheckpoint());
  last_save_time_ = GetMonotonicSeconds();
  has_unsaved_updates_ = false;
  recorder_.SavePolicies(policies_, step_count(), has_finished);
}

v1::Status Learner::SaveFinalStatus(std::string_view state, std::string_view reason) {
  {
    const MutexLock lock(mutex_);
    run_status_.set_state(state);
    run_status_.set_reason(reason);
  }
  v1::Status status = GetStatus();
  status.clear_actors();
  recorder_.SaveFinalStatus(status);
  return status;
}

void Learner::Shutdown() {
  const std::optional<StopReason> reason = GetStopReason();
  if (!reason) {
    SaveRun(/*has_finished=*/false);
    server_.Shutdown(SaveFinalStatus(state::kInterrupted, ""), absl::ZeroDuration());
    return;
  }
  EvaluateFinalPolicy();
  SaveRun(/*has_finished=*/true);
  const v1::Status final_status = SaveFinalStatus(state::kFinished, FormatStopReason(*reason));
  coordinator_.Finish();
  server_.Shutdown(final_status, absl::Seconds(2));
}

void Learner::Abort() {
  const auto try_write = [](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      LogToStderr(error.what());
    }
  };
  try_write([this] { SaveFinalStatus(state::kFailed, ""); });
  try_write([this] { recorder_.SavePolicies(policies_, step_count(), /*has_finished=*/false); });
}

v1::Status Learner::GetStatus() const {
  const MutexLock lock(mutex_);
  v1::Status status = run_status_;
  if (std::isfinite(options_.max_seconds)) status.set_max_seconds(options_.max_seconds);
  statistics_.FillStatus(clock_.seconds(), status);
  coordinator_.FillStatus(status);
  if (status.state().empty()) status.set_state(status.actors().empty() ? state::kWaiting : state::kTraining);
  return status;
}

}  // namespace okra
