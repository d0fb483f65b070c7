#pragma once

#include <atomic>
#include <future>
#include <optional>

#include "common/rollout/evaluation.h"
#include "learner/run/policy_store.h"

namespace okra {

// At most `episode_count`, and so few that an evaluation that the user did not request has at most a million steps. It
// may be 0.
int LimitEvaluationEpisodeCount(int episode_count, const EnvironmentSpec& spec);

// Evaluates policies during training on a background thread, always from the same start states. Apart from the
// evaluations of an initial and a final policy, it takes at most one step for every 32 training steps.
class Evaluator {
 public:
  // `next_evaluation_step` is the value of that accessor in a checkpoint, or 0.
  Evaluator(EnvironmentFactory factory, uint64_t seed, int64_t next_evaluation_step);
  ~Evaluator() { cancelled_ = true; }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  [[nodiscard]] int64_t next_evaluation_step() const { return next_evaluation_step_; }
  [[nodiscard]] int episode_count() const { return episode_count_; }
  // Whether no evaluation is pending and the next is within the step budget. With `limit_cpu_time`, evaluation is also
  // limited to 1/32 of one core.
  [[nodiscard]] bool IsDue(int64_t step_count, bool limit_cpu_time) const;

  // No evaluation may be pending.
  void StartEvaluation(PolicySnapshot snapshot);
  // The pending snapshot with its results. Empty if there is none or, without `wait`, if it is not complete.
  std::optional<PolicySnapshot> CollectResult(bool wait);

 private:
  EnvironmentFactory factory_;
  uint64_t seed_;
  int episode_count_;
  int64_t next_evaluation_step_;
  double next_evaluation_time_ = 0;  // Under the CPU limit. The background thread owns it while `pending_` is valid.
  PolicySnapshot snapshot_;
  std::atomic<bool> cancelled_ = false;
  std::future<EvaluationResult> pending_;  // Declared last, so that its thread is joined first.
};

}  // namespace okra
