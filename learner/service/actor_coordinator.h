#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "common/base/mutex.h"
#include "common/environment/environment.h"
#include "common/policy/policy.h"
#include "learner/service/actor_connection_stats.h"
#include "learner/service/batch_scheduler.h"

namespace okra {

// Tracks the actors, validates and queues their experience, and composes the messages that they receive. Experience
// that is more than `max_lag` updates old is dropped. Independent of gRPC, and thread-safe.
class ActorCoordinator {
 public:
  // Called without a lock held when PopOutgoingMessage may have a message for the actor. It may still be called shortly
  // after UnregisterActor.
  using NotifyCallback = std::function<void()>;

  struct Batch {
    std::vector<QueuedExperience> messages;
    double mean_policy_lag = 0;  // In updates, from the behaviour policies to the newest.
  };

  // `welcome` has everything but the actor's id, and its settings select the scheduler. `policy` is version 0. Counters
  // and the scheduler resume from `checkpoint`. Throws Error if it is invalid for the settings.
  ActorCoordinator(v1::Welcome welcome, EnvironmentSpec spec, const SimulatorVersion& simulator, const Policy& policy,
                   const v1::Checkpoint& checkpoint);

  // For the actors' streams. The first two count a message that they reject, and throw Error with the cause. After
  // either, PopOutgoingMessage may have a message for that actor.
  int64_t RegisterActor(const v1::ActorMessage& message, NotifyCallback notify) ABSL_LOCKS_EXCLUDED(mutex_);
  void SubmitExperience(int64_t actor_id, const v1::ActorMessage& message) ABSL_LOCKS_EXCLUDED(mutex_);
  void UnregisterActor(int64_t actor_id) ABSL_LOCKS_EXCLUDED(mutex_);
  // The actor's next message, which then counts as sent.
  std::optional<v1::LearnerMessage> PopOutgoingMessage(int64_t actor_id) ABSL_LOCKS_EXCLUDED(mutex_);

  // For the learner. Each batch must be followed by PublishPolicy or ReleaseCredits.
  std::optional<Batch> WaitForBatch(int64_t remaining_step_count, absl::Duration timeout) ABSL_LOCKS_EXCLUDED(mutex_);
  // Publishes the next policy version, which was trained on `step_count` steps, and releases the last batch's credits.
  // `delta` decodes to `policy`. Without it, actors receive a keyframe.
  void PublishPolicy(std::optional<v1::PolicyDelta> delta, Policy policy, int64_t step_count)
      ABSL_LOCKS_EXCLUDED(mutex_);
  void ReleaseCredits() ABSL_LOCKS_EXCLUDED(mutex_);
  // Tells all actors that training has finished.
  void Finish() ABSL_LOCKS_EXCLUDED(mutex_);

  [[nodiscard]] bool HasActors() const ABSL_LOCKS_EXCLUDED(mutex_);
  // Sets the connected actors, and the counts of bytes, dropped steps and rejected messages.
  void FillStatus(v1::Status& status) const ABSL_LOCKS_EXCLUDED(mutex_);
  void SaveState(v1::Checkpoint& checkpoint) const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  struct ActorState {
    ActorConnectionStats stats;
    NotifyCallback notify;
    ActorCredits credits;
    int64_t sent_policy_version = -1;
    size_t sent_model_bytes = 0;
    bool sent_finished = false;
  };

  void NotifyActors() ABSL_LOCKS_EXCLUDED(mutex_);
  [[noreturn]] void RejectMessage(const std::string& cause) ABSL_LOCKS_EXCLUDED(mutex_);

  std::optional<v1::LearnerMessage> ComposeMessageLocked(ActorState& actor) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EnqueueLocked(ActorState& actor, const v1::Experience& message, QueuedExperience entry)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Batch TakeBatchLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReleaseCreditLocked(int64_t actor_id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool DropIfStaleLocked(const QueuedExperience& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string model_;
  const v1::Welcome welcome_;  // Without the model.
  const EnvironmentSpec spec_;
  const std::string simulator_version_;
  const OutputLayout layout_;

  mutable Mutex mutex_;
  std::condition_variable_any batch_ready_;
  const std::unique_ptr<BatchScheduler> scheduler_ ABSL_PT_GUARDED_BY(mutex_);
  SchedulerLoad load_ ABSL_GUARDED_BY(mutex_);
  std::map<int64_t, ActorState> actors_ ABSL_GUARDED_BY(mutex_);
  int64_t next_actor_id_ ABSL_GUARDED_BY(mutex_) = 1;
  std::deque<QueuedExperience> queue_ ABSL_GUARDED_BY(mutex_);
  std::vector<int64_t> batch_actor_ids_ ABSL_GUARDED_BY(mutex_);  // The sender of each message in the current batch.
  int stage_ ABSL_GUARDED_BY(mutex_);
  Policy policy_ ABSL_GUARDED_BY(mutex_);
  std::optional<v1::PolicyDelta> delta_ ABSL_GUARDED_BY(mutex_);
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
  int64_t dropped_step_count_ ABSL_GUARDED_BY(mutex_);
  int64_t rejected_message_count_ ABSL_GUARDED_BY(mutex_);
  std::string last_rejection_ ABSL_GUARDED_BY(mutex_);
  int64_t sent_bytes_ ABSL_GUARDED_BY(mutex_);
  int64_t received_bytes_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace okra
