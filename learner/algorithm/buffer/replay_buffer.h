#pragma once

#include <deque>
#include <limits>
#include <memory>

#include "common/base/rng.h"
#include "common/rollout/trajectory.h"

namespace okra {

// The last `capacity` steps, as sequences that are long enough for a lambda-return.
class ReplayBuffer {
 public:
  // Oldest first. The sequences are shared, so saving the state does not copy them.
  using State = std::deque<std::shared_ptr<const Trajectory>>;

  ReplayBuffer(Index capacity, Index sequence_length) : capacity_(capacity), sequence_length_(sequence_length) {}

  void Add(const Trajectory& batch);
  // Samples sequences until they total at least `step_count` steps. A sequence's probability is proportional to its
  // index in the buffer, which favours recent data. Only about the newest `max_age` steps count. The buffer must not be
  // empty.
  [[nodiscard]] Trajectory Sample(Index step_count, Rng& rng, Index max_age = std::numeric_limits<Index>::max()) const;

  [[nodiscard]] const State& state() const { return sequences_; }
  void RestoreState(const State& state);

 private:
  void Insert(std::shared_ptr<const Trajectory> sequence);

  Index capacity_;
  Index sequence_length_;
  Index step_count_ = 0;
  State sequences_;
};

}  // namespace okra
