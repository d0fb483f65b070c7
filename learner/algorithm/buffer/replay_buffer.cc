#include "learner/algorithm/buffer/replay_buffer.h"

#include <algorithm>
#include <utility>

namespace okra {

void ReplayBuffer::Add(const Trajectory& batch) {
  for (Index first = 0, end = 0; first < batch.row_count(); first = end) {
    end = std::min(first + sequence_length_, batch.row_count());
    if (end < batch.row_count() && IsSegmentEnd(batch.step_type[end])) ++end;
    Trajectory sequence = batch.Slice(first, end);
    if (!IsSegmentStart(sequence.step_type.front())) sequence.step_type.front() = StepType::kResumed;
    if (!IsSegmentEnd(sequence.step_type.back())) {
      sequence.AddFinalObservation(StepType::kTruncated, batch.observation_matrix().row(end));
    }
    Insert(std::make_shared<const Trajectory>(sequence));  // Copying, unlike moving, drops the vectors' spare capacity.
  }
}

void ReplayBuffer::Insert(std::shared_ptr<const Trajectory> sequence) {
  step_count_ += sequence->step_count();
  sequences_.push_back(std::move(sequence));
  for (; step_count_ > capacity_ && sequences_.size() > 1; sequences_.pop_front()) {
    step_count_ -= sequences_.front()->step_count();
  }
}

Trajectory ReplayBuffer::Sample(Index step_count, Rng& rng, Index max_age) const {
  const Index excluded_count =
      std::ssize(sequences_) * (step_count_ - std::clamp<Index>(max_age, 1, step_count_)) / step_count_;
  std::uniform_int_distribution<size_t> index(excluded_count, sequences_.size() - 1);
  Trajectory sample = sequences_.front()->Slice(0, 0);
  while (step_count > 0) {
    const Trajectory& sequence = *sequences_[std::max({index(rng), index(rng)})];
    sample.Append(sequence);
    step_count -= sequence.step_count();
  }
  return sample;
}

void ReplayBuffer::RestoreState(const State& state) {
  *this = ReplayBuffer(capacity_, sequence_length_);
  for (const auto& sequence : state) Insert(sequence);
}

}  // namespace okra
