#include "learner/service/actor_coordinator.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/codec/experience_codec.h"
#include "common/codec/policy_codec.h"
#include "common/rpc/protocol.h"
#include "learner/service/async_scheduler.h"
#include "learner/service/lock_step_scheduler.h"

namespace okra {
namespace {

// Unstable steps are included, so that a batch fills even if all its steps are unstable.
int64_t CountAttemptedSteps(const QueuedExperience& entry) {
  return std::max<int64_t>(1, entry.experience.trajectory.step_count() + entry.experience.unstable_episode_count);
}

void ValidateHello(const v1::ActorMessage& message, const std::string& simulator_version) {
  constexpr size_t kMaxNameBytes = 255;
  if (!message.has_hello()) throw Error("ActorMessage.hello is not set; expected it in the first message");
  const v1::Hello& hello = message.hello();
  if (hello.protocol() != kProtocolVersion) {
    throw Error("the actor has protocol ", hello.protocol(), "; expected the learner's, ", kProtocolVersion);
  }
  if (const size_t size = std::max(hello.simulator_version().size(), hello.host().size()); size > kMaxNameBytes) {
    throw Error("Hello.host or Hello.simulator_version has ", size, " bytes; expected at most ", kMaxNameBytes);
  }
  if (hello.simulator_version() != simulator_version) {
    throw Error("the actor has ", hello.simulator_version(), "; expected the learner's ", simulator_version);
  }
  if (hello.threads() < 1 || hello.threads() > kMaxThreadCount) {
    throw Error("Hello.threads is ", hello.threads(), "; expected 1 to ", kMaxThreadCount);
  }
}

std::unique_ptr<BatchScheduler> MakeScheduler(const v1::Settings& settings, const EnvironmentSpec& spec,
                                              const v1::Checkpoint& checkpoint) {
  if (!settings.lock_step()) return std::make_unique<AsyncScheduler>(settings, spec.observation_dim());
  return std::make_unique<LockStepScheduler>(settings, spec.max_episode_steps, checkpoint.lock_step());
}

}  // namespace

ActorCoordinator::ActorCoordinator(v1::Welcome welcome, EnvironmentSpec spec, const SimulatorVersion& simulator,
                                   const Policy& policy, const v1::Checkpoint& checkpoint)
    : model_(std::exchange(*welcome.mutable_model(), {})),
      welcome_(std::move(welcome)),
      spec_(std::move(spec)),
      simulator_version_(simulator.ToString()),
      layout_(policy.layout),
      scheduler_(MakeScheduler(welcome_.settings(), spec_, checkpoint)),
      load_{.remaining_step_count = welcome_.settings().steps() - checkpoint.status().steps()},
      stage_(spec_.GetStageAtStep(checkpoint.status().steps())),
      policy_(policy),
      dropped_step_count_(checkpoint.status().dropped_steps()),
      rejected_message_count_(checkpoint.status().refused_messages()),
      last_rejection_(checkpoint.status().last_refusal()),
      sent_bytes_(checkpoint.status().bytes_sent()),
      received_bytes_(checkpoint.status().bytes_received()) {}

void ActorCoordinator::RejectMessage(const std::string& cause) {
  const MutexLock lock(mutex_);
  ++rejected_message_count_;
  last_rejection_ = cause;
  throw Error(cause);
}

int64_t ActorCoordinator::RegisterActor(const v1::ActorMessage& message, NotifyCallback notify) try {
  ValidateHello(message, simulator_version_);
  const MutexLock lock(mutex_);
  const int64_t actor_id = next_actor_id_++;
  actors_.emplace(actor_id, ActorState{.stats = ActorConnectionStats(actor_id, message.hello(), GetMonotonicSeconds()),
                                       .notify = std::move(notify),
                                       .credits = {.actor_id = actor_id, .thread_count = message.hello().threads()}});
  load_.thread_count += message.hello().threads();
  return actor_id;
} catch (const Error& error) {
  RejectMessage(error.what());
}

void ActorCoordinator::SubmitExperience(int64_t actor_id, const v1::ActorMessage& message) try {
  if (!message.has_experience()) throw Error("ActorMessage.experience is not set");
  const v1::Experience& experience = message.experience();
  if (!experience.reward_terms().empty() && experience.reward_terms_size() != std::ssize(spec_.reward_term_names)) {
    throw Error("reward_terms has ", experience.reward_terms_size(), " values; expected ",
                spec_.reward_term_names.size());
  }
  QueuedExperience entry{
      .actor_id = actor_id,
      .policy_version = experience.policy_version(),
      .job_number = experience.job().number(),
      .experience = DecodeExperience(experience, spec_.observation_dim(), layout_, welcome_.settings().horizon())};
  const auto byte_count = static_cast<int64_t>(message.ByteSizeLong());
  const MutexLock lock(mutex_);
  const auto actor = actors_.find(actor_id);
  if (actor == actors_.end()) return;
  EnqueueLocked(actor->second, experience, std::move(entry));
  received_bytes_ += byte_count;
  if (scheduler_->IsBatchReady(load_)) batch_ready_.notify_one();
} catch (const Error& error) {
  RejectMessage(absl::StrCat("invalid experience: ", error.what()));
}

void ActorCoordinator::EnqueueLocked(ActorState& actor, const v1::Experience& message, QueuedExperience entry) {
  ActorCredits& credits = actor.credits;
  if (entry.policy_version < 0 || entry.policy_version > actor.sent_policy_version) {
    throw Error("policy_version ", entry.policy_version, " was never sent; expected 0 to ", actor.sent_policy_version);
  }
  if (message.sequence() != credits.received_count) {
    throw Error("duplicate or out-of-order message: sequence is ", message.sequence(), "; expected ",
                credits.received_count);
  }
  if (credits.received_count >= credits.limit) {
    throw Error("message ", credits.received_count + 1, " exceeds the actor's credit_limit of ", credits.limit);
  }
  scheduler_->AcceptExperience(entry.actor_id, message, load_);
  ++credits.received_count;
  actor.stats.AddMessage(message, entry.experience.trajectory.step_count(), GetMonotonicSeconds());
  load_.latency_credits += actor.stats.latency_credits() - credits.latency_credits;
  credits.latency_credits = actor.stats.latency_credits();
  if (DropIfStaleLocked(entry)) return;
  load_.queued_step_count += CountAttemptedSteps(entry);
  queue_.push_back(std::move(entry));
}

void ActorCoordinator::UnregisterActor(int64_t actor_id) {
  const MutexLock lock(mutex_);
  const auto actor = actors_.find(actor_id);
  if (actor == actors_.end()) return;
  load_.thread_count -= actor->second.credits.thread_count;
  load_.latency_credits -= actor->second.credits.latency_credits;
  actors_.erase(actor);
  scheduler_->OnActorUnregistered(actor_id);
}

std::optional<v1::LearnerMessage> ActorCoordinator::PopOutgoingMessage(int64_t actor_id) {
  const MutexLock lock(mutex_);
  const auto actor = actors_.find(actor_id);
  if (actor == actors_.end() || actor->second.sent_finished) return std::nullopt;
  std::optional<v1::LearnerMessage> message = ComposeMessageLocked(actor->second);
  if (message && !finished_) sent_bytes_ += static_cast<int64_t>(message->ByteSizeLong());
  return message;
}

std::optional<v1::LearnerMessage> ActorCoordinator::ComposeMessageLocked(ActorState& actor) {
  // gRPC serialises a message once for each call, so sending the model in chunks limits the memory for each actor.
  constexpr size_t kModelChunkBytes = 64 << 10;
  v1::LearnerMessage message;
  if (finished_) {
    actor.sent_finished = true;
    message.set_finished(true);
    return message;
  }
  if (model_.size() - actor.sent_model_bytes > kModelChunkBytes) {
    message.set_model_chunk(model_.substr(actor.sent_model_bytes, kModelChunkBytes));
    actor.sent_model_bytes += kModelChunkBytes;
    return message;
  }
  scheduler_->GrantCredits(actor.credits, load_, message);
  const int64_t missed_version_count = load_.policy_version - actor.sent_policy_version;
  if (message.credit_limit() <= actor.credits.limit && missed_version_count == 0) return std::nullopt;

  const bool is_first_message = actor.sent_policy_version < 0;
  if (is_first_message) {
    *message.mutable_welcome() = welcome_;
    message.mutable_welcome()->set_actor_id(actor.credits.actor_id);
    message.mutable_welcome()->set_model(model_.substr(actor.sent_model_bytes));
  }
  if (delta_ && !is_first_message && missed_version_count == 1) {
    *message.mutable_delta() = *delta_;
  } else if (missed_version_count > 0) {
    *message.mutable_keyframe() = EncodePolicy(policy_);
  }
  actor.sent_policy_version = load_.policy_version;
  actor.credits.limit = std::max(actor.credits.limit, message.credit_limit());
  message.set_policy_version(load_.policy_version);
  message.set_credit_limit(actor.credits.limit);
  message.set_stage(stage_);
  message.set_timestamp(GetMonotonicSeconds());
  return message;
}

void ActorCoordinator::ReleaseCreditLocked(int64_t actor_id) {
  const auto actor = actors_.find(actor_id);
  if (actor != actors_.end()) ++actor->second.credits.released_count;
}

bool ActorCoordinator::DropIfStaleLocked(const QueuedExperience& entry) {
  if (load_.policy_version - entry.policy_version <= welcome_.settings().max_lag()) return false;
  dropped_step_count_ += entry.experience.trajectory.step_count();
  ReleaseCreditLocked(entry.actor_id);
  return true;
}

std::optional<ActorCoordinator::Batch> ActorCoordinator::WaitForBatch(int64_t remaining_step_count,
                                                                      absl::Duration timeout) {
  const auto deadline = std::chrono::steady_clock::now() + absl::ToChronoNanoseconds(timeout);
  {
    const MutexLock lock(mutex_);
    load_.remaining_step_count = remaining_step_count;
    while (!scheduler_->IsBatchReady(load_) && batch_ready_.wait_until(mutex_, deadline) != std::cv_status::timeout) {
    }
    if (scheduler_->IsBatchReady(load_)) return TakeBatchLocked();
  }
  NotifyActors();  // Actors may have connected or disconnected, which changes the others' credits.
  return std::nullopt;
}

ActorCoordinator::Batch ActorCoordinator::TakeBatchLocked() {
  Batch batch;
  for (int64_t remaining = scheduler_->SelectBatch(queue_, load_); remaining > 0; queue_.pop_front()) {
    QueuedExperience& entry = queue_.front();
    remaining -= CountAttemptedSteps(entry);
    load_.queued_step_count -= CountAttemptedSteps(entry);
    batch_actor_ids_.push_back(entry.actor_id);
    batch.mean_policy_lag += static_cast<double>(load_.policy_version - entry.policy_version);
    batch.messages.push_back(std::move(entry));
  }
  batch.mean_policy_lag /= static_cast<double>(batch.messages.size());
  return batch;
}

void ActorCoordinator::PublishPolicy(std::optional<v1::PolicyDelta> delta, Policy policy, int64_t step_count) {
  {
    const MutexLock lock(mutex_);
    delta_ = std::move(delta);
    policy_ = std::move(policy);
    stage_ = spec_.GetStageAtStep(step_count);
    ++load_.policy_version;
    for (QueuedExperience& entry : std::exchange(queue_, {})) {
      if (DropIfStaleLocked(entry)) {
        load_.queued_step_count -= CountAttemptedSteps(entry);
      } else {
        queue_.push_back(std::move(entry));
      }
    }
  }
  ReleaseCredits();
}

void ActorCoordinator::ReleaseCredits() {
  {
    const MutexLock lock(mutex_);
    for (const int64_t actor_id : std::exchange(batch_actor_ids_, {})) ReleaseCreditLocked(actor_id);
    scheduler_->OnBatchReleased();
  }
  NotifyActors();
}

void ActorCoordinator::Finish() {
  {
    const MutexLock lock(mutex_);
    finished_ = true;
  }
  NotifyActors();
}

void ActorCoordinator::NotifyActors() {
  std::vector<NotifyCallback> callbacks;
  {
    const MutexLock lock(mutex_);
    for (const auto& [actor_id, actor] : actors_) callbacks.push_back(actor.notify);
  }
  for (const NotifyCallback& notify : callbacks) notify();
}

bool ActorCoordinator::HasActors() const {
  const MutexLock lock(mutex_);
  return !actors_.empty();
}

void ActorCoordinator::FillStatus(v1::Status& status) const {
  const MutexLock lock(mutex_);
  status.set_dropped_steps(dropped_step_count_);
  status.set_refused_messages(rejected_message_count_);
  status.set_last_refusal(last_rejection_);
  status.set_bytes_sent(sent_bytes_);
  status.set_bytes_received(received_bytes_);
  const double now = GetMonotonicSeconds();
  for (const auto& [actor_id, actor] : actors_) *status.add_actors() = actor.stats.GetStatus(now);
}

void ActorCoordinator::SaveState(v1::Checkpoint& checkpoint) const {
  const MutexLock lock(mutex_);
  scheduler_->SaveState(checkpoint);
}

}  // namespace okra
