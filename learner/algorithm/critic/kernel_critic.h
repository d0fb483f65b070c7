#pragma once

#include "learner/algorithm/critic/critic.h"

namespace okra {

// Q(s, w) as a kernel expansion, fitted by iterations of kernel ridge regression with an exact line search. The space
// must outlive the critic.
class KernelCritic : public Critic {
 public:
  KernelCritic(const OutputLayout& layout, FunctionSpace& space)
      : KernelCritic(layout, space, SolverType::kCriticGram, /*advantage_count=*/0) {}

  [[nodiscard]] Matrix ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const override;
  void Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches, Rng& rng) override;

 protected:
  // A solver that is smaller than the dictionary restricts the fit to the last features.
  KernelCritic(const OutputLayout& layout, FunctionSpace& space, SolverType solver_type, Index advantage_count);

  static void CoupleOptions(const Hyperparameters& hyperparameters, const RecentBatchBuffer& batches,
                            Matrix& direction);

  [[nodiscard]] const DampedCholesky& solver() const { return *solver_; }

 private:
  void RunRidgeIteration(const Hyperparameters& hyperparameters, RecentBatchBuffer& batches);

  const DampedCholesky* solver_;
};

// A kernel critic that uses only the linear and constant features.
class LinearCritic final : public KernelCritic {
 public:
  LinearCritic(const OutputLayout& layout, FunctionSpace& space)
      : KernelCritic(layout, space, SolverType::kLinearCriticGram, /*advantage_count=*/0) {}

  // Projects the values back onto those features.
  void OnDictionaryChanged(const FunctionSpace& space) override;
};

}  // namespace okra
