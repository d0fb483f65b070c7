// Decides on which data, and how often, an update fits the critic and updates the policy.
#pragma once

#include <optional>

#include "absl/functional/function_ref.h"
#include "learner/algorithm/buffer/recent_batch_buffer.h"
#include "learner/algorithm/buffer/replay_buffer.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {

// The operations that a driver applies. The last two need a forward pass first.
struct UpdateStages {
  absl::FunctionRef<void(RecentBatchBuffer& batches)> compute_forward_pass;
  absl::FunctionRef<void(RecentBatchBuffer& batches)> fit_critic;
  // `newest` is the newest batch in `batches`.
  absl::FunctionRef<void(const RecentBatchBuffer& batches, const Trajectory& newest, double target_kl)> update_policy;
};

class UpdateDriver {
 public:
  virtual ~UpdateDriver() = default;

  // Records a new batch. If the policy is not updated on that batch itself, returns a sample of the data that it is
  // updated on.
  virtual std::optional<Trajectory> AddBatch(const Trajectory& /*batch*/, Rng& /*rng*/) { return std::nullopt; }

  // `recent_batches` includes `batch`, and its forward pass is up to date.
  virtual void Run(const UpdateStages& stages, RecentBatchBuffer& recent_batches, const Trajectory& batch,
                   const Hyperparameters& hyperparameters, Rng& rng) const = 0;
};

// Fits the critic and updates the policy once, on the recent batches.
class OnPolicyDriver final : public UpdateDriver {
 public:
  void Run(const UpdateStages& stages, RecentBatchBuffer& recent_batches, const Trajectory& batch,
           const Hyperparameters& hyperparameters, Rng& rng) const override;
};

// Fits the critic on samples of a replay buffer. The policy is updated either after each fit, on the same sample, or
// once at the end, on the recent batches.
class ReplayDriver final : public UpdateDriver {
 public:
  // `replay_buffer` must outlive the driver.
  ReplayDriver(ReplayBuffer& replay_buffer, bool updates_policy_on_replay)
      : replay_buffer_(&replay_buffer), updates_policy_on_replay_(updates_policy_on_replay) {}

  std::optional<Trajectory> AddBatch(const Trajectory& batch, Rng& rng) override;
  void Run(const UpdateStages& stages, RecentBatchBuffer& recent_batches, const Trajectory& batch,
           const Hyperparameters& hyperparameters, Rng& rng) const override;

 private:
  ReplayBuffer* replay_buffer_;
  bool updates_policy_on_replay_;
};

}  // namespace okra
