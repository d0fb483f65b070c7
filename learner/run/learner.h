#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "common/base/mutex.h"
#include "learner/metrics/training_statistics.h"
#include "learner/run/evaluator.h"
#include "learner/run/learner_options.h"
#include "learner/run/run_clock.h"
#include "learner/run/run_recorder.h"
#include "learner/service/server.h"
#include "learner/training/trainer.h"

namespace okra {

enum class StopReason : uint8_t { kSteps, kRequest, kMaxTime, kTargetReturn };

// One training run. It passes the actors' batches to a Trainer, publishes the resulting policies, and records them.
// GetStatus is thread-safe; the other functions are for one thread at a time.
class Learner {
 public:
  // Starts a run, or resumes the one in the output directory, and listens for actors. Throws Error, without writing a
  // file, if the address cannot be bound or the directory has another run or other files.
  Learner(const TrainingTask& task, const ResolvedSettings& settings, const LearnerOptions& options);

  // Makes one update if a batch arrives within `timeout`, and returns that batch. Saves the run when that is due.
  std::optional<ActorCoordinator::Batch> ProcessNextBatch(absl::Duration timeout);
  // Empty while training should continue.
  [[nodiscard]] std::optional<StopReason> GetStopReason() const;

  // Saves the run and its final status, and stops serving. With a stop reason, the run is finished and the actors exit.
  // Otherwise it is interrupted, and they wait for it to resume.
  void Shutdown();
  // Ends the run after an error. The state may be inconsistent, so no checkpoint is written. Does not throw Error.
  void Abort();

  [[nodiscard]] v1::Status GetStatus() const ABSL_LOCKS_EXCLUDED(mutex_);
  // The averaged policy, which latest.policy has after Shutdown.
  [[nodiscard]] PolicySnapshot GetLatestPolicy() const;
  [[nodiscard]] const Trainer& trainer() const { return trainer_; }
  [[nodiscard]] std::filesystem::path run_directory() const { return recorder_.directory(); }
  [[nodiscard]] std::filesystem::path join_file() const { return run_directory() / kJoinFile; }
  [[nodiscard]] std::string address() const { return security_.GetAdvertisedAddress(server_.port()); }

 private:
  [[nodiscard]] int64_t step_count() const { return trainer_.agent().step_count(); }
  [[nodiscard]] double ComputeTimeFraction() const;
  Trajectory ConcatenateBatch(const ActorCoordinator::Batch& batch) ABSL_LOCKS_EXCLUDED(mutex_);
  void TrainOnBatch(const ActorCoordinator::Batch& batch) ABSL_LOCKS_EXCLUDED(mutex_);
  void CollectEvaluation(bool wait) ABSL_LOCKS_EXCLUDED(mutex_);
  void EvaluateFinalPolicy();
  [[nodiscard]] v1::Checkpoint MakeCheckpoint() const ABSL_LOCKS_EXCLUDED(mutex_);
  void SaveRun(bool has_finished);
  v1::Status SaveFinalStatus(std::string_view state, std::string_view reason) ABSL_LOCKS_EXCLUDED(mutex_);

  const LearnerOptions options_;
  RunRecorder recorder_;
  const ServerSecurity security_;
  v1::Checkpoint resumed_checkpoint_;  // Used only during construction.
  Trainer trainer_;
  const v1::Settings settings_;
  RunClock clock_;  // It runs while an actor is connected.
  double last_save_time_ = 0;
  bool has_unsaved_updates_ = false;

  mutable Mutex mutex_;  // Acquired before the coordinator's.
  TrainingStatistics statistics_ ABSL_GUARDED_BY(mutex_);
  v1::Status run_status_ ABSL_GUARDED_BY(mutex_);  // The fields that neither the statistics nor the coordinator set.

  PolicyStore policies_;
  Evaluator evaluator_;
  ActorCoordinator coordinator_;
  Server server_;  // Declared last, because its threads use the other members.
};

}  // namespace okra
