#pragma once

#include <array>

#include "learner/algorithm/critic/critic.h"
#include "learner/algorithm/critic/mlp.h"
#include "learner/algorithm/critic/target_normaliser.h"

namespace okra {

// Q_U(s, w, a) as two MLPs of the standardised state, the one-hot option and the clipped action.
class NeuralCritic final : public Critic, public ActionGradientSource {
 public:
  NeuralCritic(const OutputLayout& layout, const Dictionary& dictionary, Index hidden_dim, Rng& rng);

  // The minimum of the two networks at each option's mean, as in clipped double Q-learning (Fujimoto et al. 2018).
  [[nodiscard]] Matrix ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const override;
  // One epoch of minibatch Adam updates for each network.
  void Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches, Rng& rng) override;
  // Alternates between the networks by `chunk_index`.
  [[nodiscard]] Matrix ComputeActionGradients(const Policy& policy, const RecentBatchBuffer& batches,
                                              Index chunk_index) const override;

  [[nodiscard]] CriticNetworkState SaveNetworkState() const override;
  void RestoreNetworkState(const CriticNetworkState& state) override;

 private:
  std::array<Mlp, 2> networks_;
  TargetNormaliser normaliser_;
};

}  // namespace okra
