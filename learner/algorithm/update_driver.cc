#include "learner/algorithm/update_driver.h"

namespace okra {

void OnPolicyDriver::Run(const UpdateStages& stages, RecentBatchBuffer& recent_batches, const Trajectory& batch,
                         const Hyperparameters& hyperparameters, Rng& /*rng*/) const {
  stages.fit_critic(recent_batches);
  stages.update_policy(recent_batches, batch, hyperparameters.kl);
}

std::optional<Trajectory> ReplayDriver::AddBatch(const Trajectory& batch, Rng& rng) {
  replay_buffer_->Add(batch);
  if (!updates_policy_on_replay_) return std::nullopt;
  return replay_buffer_->Sample(kReplayBatchSize, rng);
}

void ReplayDriver::Run(const UpdateStages& stages, RecentBatchBuffer& recent_batches, const Trajectory& batch,
                       const Hyperparameters& hyperparameters, Rng& rng) const {
  for (int i = 0; i < hyperparameters.replay_iteration_count; ++i) {
    const Trajectory sample = replay_buffer_->Sample(kReplayBatchSize, rng);
    RecentBatchBuffer sample_chunks(1, kReplayBatchSize, recent_batches.option_occupancy().size());
    sample_chunks.AddBatch(sample);
    stages.compute_forward_pass(sample_chunks);
    stages.fit_critic(sample_chunks);
    if (updates_policy_on_replay_ && hyperparameters.replay_kl > 0) {
      stages.update_policy(sample_chunks, sample, hyperparameters.replay_kl);
    }
  }
  if (updates_policy_on_replay_) return;
  stages.compute_forward_pass(recent_batches);
  stages.update_policy(recent_batches, batch, hyperparameters.kl);
}

}  // namespace okra
