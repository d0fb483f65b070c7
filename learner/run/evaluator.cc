#include "learner/run/evaluator.h"

#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/base/clock.h"

namespace okra {
namespace {

constexpr int kTargetStepsPerEvaluation = 4000;
constexpr int64_t kTrainingStepsPerEvaluationStep = 32;
constexpr double kMaxEvaluationCpuFraction = 1.0 / 32;
constexpr int kEvaluationNiceness = 10;

}  // namespace

int LimitEvaluationEpisodeCount(int episode_count, const EnvironmentSpec& spec) {
  constexpr int kMaxEvaluationStepCount = 1000000;
  return std::min(episode_count, kMaxEvaluationStepCount / spec.max_episode_steps);
}

Evaluator::Evaluator(EnvironmentFactory factory, uint64_t seed, int64_t next_evaluation_step)
    : factory_(std::move(factory)),
      seed_(~seed),  // Different from any seed of `okra eval`, whose result for the best policy is thus unbiased.
      episode_count_(std::clamp(kTargetStepsPerEvaluation / factory_.spec.max_episode_steps, 4, 20)),
      next_evaluation_step_(next_evaluation_step > 0
                                ? next_evaluation_step
                                : kTrainingStepsPerEvaluationStep * episode_count_ * factory_.spec.max_episode_steps) {}

bool Evaluator::IsDue(int64_t step_count, bool limit_cpu_time) const {
  return !pending_.valid() && step_count >= next_evaluation_step_ &&
         (!limit_cpu_time || GetMonotonicSeconds() >= next_evaluation_time_);
}

void Evaluator::StartEvaluation(PolicySnapshot snapshot) {
  snapshot_ = std::move(snapshot);
  pending_ = std::async(std::launch::async, [this] {
    // Linux applies this to the calling thread, which would otherwise take half of a saturated learner's core.
    std::ignore = nice(kEvaluationNiceness);
    const auto is_active = [this](const Environment& /*environment*/, Index /*option*/) { return !cancelled_; };
    const double start_time = GetMonotonicSeconds();
    EvaluationResult result = EvaluatePolicy(snapshot_.policy, factory_,
                                             {.episode_count = episode_count_,
                                              .seed = seed_,
                                              .trained_steps = snapshot_.step_count,
                                              .step_callback = is_active});
    next_evaluation_time_ = start_time + GetThreadCpuSeconds() / kMaxEvaluationCpuFraction;
    return result;
  });
}

std::optional<PolicySnapshot> Evaluator::CollectResult(bool wait) {
  if (!pending_.valid() || (!wait && pending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)) {
    return std::nullopt;
  }
  const EvaluationResult result = pending_.get();
  next_evaluation_step_ =
      snapshot_.step_count + kTrainingStepsPerEvaluationStep * std::llround(result.mean_length * episode_count_);
  snapshot_.mean_return = result.mean_return;
  snapshot_.unstable_episode_count = result.unstable_episode_count;
  return std::move(snapshot_);
}

}  // namespace okra
