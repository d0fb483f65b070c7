#pragma once

#include <array>

#include "learner/algorithm/buffer/replay_buffer.h"
#include "learner/algorithm/critic/critic.h"
#include "learner/algorithm/critic/target_normaliser.h"

namespace okra {

// One MLP of the state that gives Q(s, w) for the main return, and V(s) for each auxiliary return. It is fitted to
// TD(lambda) returns from a replay buffer, without an off-policy correction.
class ValueNetworkCritic final : public Critic {
 public:
  // `replay_buffer` must outlive the critic, which fills it.
  ValueNetworkCritic(const OutputLayout& layout, const Dictionary& dictionary, Index hidden_dim,
                     ReplayBuffer& replay_buffer, Rng& rng);

  [[nodiscard]] Matrix ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const override;
  // Also sets the chunks' auxiliary advantages. Call it once for each new batch.
  void Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches, Rng& rng) override;
  [[nodiscard]] RowVector ComputeNetworkSensitivity(const Dictionary& dictionary,
                                                    const ConstMatrixRef& states) const override;
  [[nodiscard]] double EstimateHurstExponent(const Hyperparameters& hyperparameters) const override;

  [[nodiscard]] CriticNetworkState SaveNetworkState() const override;
  void RestoreNetworkState(const CriticNetworkState& state) override;

 private:
  // Return 0 is the main one, and return 1 + i is auxiliary return i. The network has an output for each return, and
  // then, with several options, one for each option's offset from the main value.
  static constexpr Index kReturnCount = 1 + kAuxiliaryReturnCount;

  // The steps of part of a replay sample. Targets are [steps, kReturnCount].
  struct RegressionData {
    Matrix inputs, targets;
    std::vector<uint8_t> options;
  };

  // Returns the batch's step count.
  Index AddNewestBatch(const Policy& policy, const Hyperparameters& hyperparameters, const RecentBatchBuffer& batches,
                       Rng& rng);
  [[nodiscard]] Matrix ConvertToOptionValues(const Matrix& outputs) const;
  [[nodiscard]] Eigen::VectorXf ComputeReturnGae(const Trajectory& trajectory, Index return_index,
                                                 const Eigen::VectorXf& values, float gamma, float lambda) const;
  [[nodiscard]] Eigen::VectorXf ConvertToValues(const Matrix& outputs, Index return_index) const;
  [[nodiscard]] RegressionData ComputeTargets(const Dictionary& dictionary, const Trajectory& trajectory,
                                              const Hyperparameters& hyperparameters) const;
  void NormaliseTargets(const RowVector& loss_weights, Matrix& targets);
  void RunReplayIteration(const Dictionary& dictionary, const Hyperparameters& hyperparameters, Index batch_step_count,
                          Rng& rng);

  Index option_count_;
  ReplayBuffer* replay_buffer_;
  Mlp network_;
  std::array<TargetNormaliser, kReturnCount> normalisers_;
  NoveltyModel novelty_model_;
  float mean_novelty_ = 0;  // Of the newest batch. It is subtracted, so that the bonus does not reward survival.
};

}  // namespace okra
