#pragma once

#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/rollout/trajectory.h"
#include "learner/algorithm/gae.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {

// Whole segments of one batch, with their forward pass. A chunk is one thread's unit of work, and fits in a core's
// cache. It is not a minibatch: all chunks contribute to one gradient.
struct TrajectoryChunk {
  // Set by AddBatch.
  Trajectory trajectory;
  int age = 0;       // The number of newer batches.
  float weight = 1;  // Of each step. The weights of all steps in the buffer sum to 1.

  // Set by ComputeForwardPass. Critic::Fit may then update `values`.
  Matrix features;        // [rows, features]
  Matrix policy_outputs;  // [rows, layout.output_dim()]
  OptionValues values;

  // Set by the Fit of a value network: the GAE of each auxiliary return that has a weight.
  std::array<Eigen::VectorXf, kAuxiliaryReturnCount> auxiliary_advantages;
};

// The last few batches as chunks, newest first. Each batch has 0.7 times the weight of the next newer one.
class RecentBatchBuffer {
 public:
  struct SavedChunk {
    Trajectory trajectory;
    int age = 0;
  };

  // Holds at most `max_batch_count` batches, and fewer if they have more than `batch_size` steps.
  RecentBatchBuffer(int max_batch_count, Index batch_size, Index option_count)
      : max_batch_count_(max_batch_count), step_capacity_(max_batch_count * batch_size), option_count_(option_count) {}

  void AddBatch(const Trajectory& batch);
  // Updates each chunk's features, policy outputs and values. `compute_values` returns Q(s, w) as [rows, options], for
  // a chunk whose features and policy outputs are set. It is called from several threads.
  void ComputeForwardPass(const Policy& policy, absl::FunctionRef<Matrix(const TrajectoryChunk&)> compute_values);

  [[nodiscard]] Index size() const { return std::ssize(chunks_); }
  [[nodiscard]] const TrajectoryChunk& operator[](Index i) const { return chunks_[i]; }
  [[nodiscard]] TrajectoryChunk& operator[](Index i) { return chunks_[i]; }
  // Each option's fraction of the newest batch's rows, and at least half of a uniform fraction.
  [[nodiscard]] const RowVector& option_occupancy() const { return option_occupancy_; }

  [[nodiscard]] std::vector<SavedChunk> SaveState() const;
  // Call AddBatch next. Throws Error if an age is out of range.
  void RestoreState(std::vector<SavedChunk> state);

 private:
  int max_batch_count_;
  Index step_capacity_;
  Index option_count_;
  std::deque<TrajectoryChunk> chunks_;
  RowVector option_occupancy_;
  std::shared_ptr<const Dictionary> feature_dictionary_;  // The one that the cached features were computed with.
};

}  // namespace okra
