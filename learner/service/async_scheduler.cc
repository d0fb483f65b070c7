#include "learner/service/async_scheduler.h"

#include <algorithm>
#include <cmath>

#include "common/config/automatic_value.h"
#include "learner/algorithm/agent_options.h"

namespace okra {
namespace {

constexpr int64_t kMaxBatchGrowth = 32;  // The batch grows with the thread count up to this multiple of `batch`.

// Early in a run, many small updates learn faster than a few large ones, so many threads send short messages. But the
// critic bootstraps the return at the end of a message, so a message must span several lambda-return horizons.
int ComputeRolloutLength(const v1::Settings& settings, int64_t thread_count, int64_t step_count) {
  constexpr int64_t kBatchRampDivisor = 32;  // A batch of 1/32 of the steps so far barely slows learning.
  const double gamma = GetFixedValue(settings.gamma()).value_or(v1::Settings().gamma());
  // An automatic gamma adds a long return, whose lambda is about this.
  const double min_lambda = settings.gamma() == kAutomaticValue ? 0.95 : 0;
  const double decay = gamma * std::max({settings.trace(), settings.critic_trace(), min_lambda});
  const auto min_length = static_cast<int64_t>(4 / std::max(1 - decay, 1e-6));
  const int64_t batch_size =
      std::max<int64_t>(settings.batch(), std::min(step_count / kBatchRampDivisor, kMaxBatchGrowth * settings.batch()));
  return static_cast<int>(
      std::min<int64_t>(settings.horizon(), std::max(min_length, CeilDiv(batch_size, thread_count))));
}

}  // namespace

BatchPlan ComputeBatchPlan(const v1::Settings& settings, int64_t observation_dim, const SchedulerLoad& load) {
  constexpr int64_t kReferenceThreadCount = 4;  // The `environments` of this many threads give a diverse enough batch.
  const int64_t thread_count = std::max<int64_t>(load.thread_count, 1);
  const int64_t step_count = settings.steps() - load.remaining_step_count;
  const int rollout_length = ComputeRolloutLength(settings, thread_count, step_count);
  const int64_t min_message_count = CeilDiv(settings.batch(), rollout_length);
  const int64_t max_message_count =
      std::min(kMaxBatchGrowth * min_message_count,
               kMaxFeatureValueCount / ((settings.centres() + observation_dim) * rollout_length));
  // The gradient's signal weakens as the policy improves, so later updates need more data.
  const auto grown_message_count = static_cast<int64_t>(
      settings.batch_growth() * std::sqrt(static_cast<double>(std::max<int64_t>(step_count, 0))) / rollout_length);
  const int64_t message_count = std::max(grown_message_count, thread_count + load.latency_credits / 4);
  return {.rollout_length = rollout_length,
          .environment_count = static_cast<int>(
              CeilDiv(kReferenceThreadCount * settings.environments(), std::max(thread_count, kReferenceThreadCount))),
          .messages_per_batch = std::max(min_message_count, std::min(message_count, max_message_count))};
}

void AsyncScheduler::GrantCredits(const ActorCredits& actor, const SchedulerLoad& load, v1::LearnerMessage& message) {
  const BatchPlan plan = ComputeBatchPlan(settings_, observation_dim_, load);
  int64_t limit = actor.released_count + CeilDiv(2 * plan.messages_per_batch * actor.thread_count, load.thread_count);
  if (!IsBatchReady(load)) limit = std::max(limit, actor.received_count + actor.thread_count);
  message.set_credit_limit(limit + actor.latency_credits);
  message.set_horizon(plan.rollout_length);
  message.set_environments(plan.environment_count);
}

int64_t AsyncScheduler::ComputeTargetBatchSize(const SchedulerLoad& load) const {
  const BatchPlan plan = ComputeBatchPlan(settings_, observation_dim_, load);
  const int64_t batch_size = plan.messages_per_batch * plan.rollout_length;
  // A small remainder is merged into the last batch, because alone it would give a noisy update.
  return 2 * load.remaining_step_count <= 3 * batch_size ? std::max<int64_t>(load.remaining_step_count, 1) : batch_size;
}

}  // namespace okra
