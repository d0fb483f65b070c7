#pragma once

#include <cstdint>
#include <utility>

#include "common/base/rng.h"
#include "common/policy/dictionary.h"

namespace okra {

// The novelty of a state is the logarithm of its distance, in the kernel's metric, to the nearest state of a uniform
// sample of the whole run.
class NoveltyModel {
 public:
  struct State {
    Matrix reservoir;        // Raw observations.
    int64_t step_count = 0;  // The number of states that it samples from.
  };

  explicit NoveltyModel(Index observation_dim);

  // Reservoir sampling of raw `observations`.
  void AddStates(const ConstMatrixRef& observations, Rng& rng);
  // Call after AddStates or RestoreState, and before ComputeNovelty.
  void SetKernel(const Dictionary::KernelParameters& kernel);
  // Thread-safe.
  [[nodiscard]] Eigen::VectorXf ComputeNovelty(const ConstMatrixRef& observations) const;

  [[nodiscard]] const State& state() const { return state_; }
  void RestoreState(State state) { state_ = std::move(state); }

 private:
  [[nodiscard]] Matrix ScaleObservations(const ConstMatrixRef& observations) const;

  State state_;
  Dictionary::KernelParameters kernel_;
  Matrix scaled_reservoir_;  // [observation_dim, reservoir size]
  RowVector squared_norms_;  // Of its columns.
};

}  // namespace okra
