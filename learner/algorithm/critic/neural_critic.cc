#include "learner/algorithm/critic/neural_critic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/base/parallel.h"
#include "learner/algorithm/option_blocks.h"

namespace okra {
namespace {

// The networks' inputs for the rows of a trajectory, whose options and actions can be replaced.
class NetworkInputs {
 public:
  static constexpr float kActionScale = 2;  // Gives actions about the standard deviation of standardised states.

  static Index GetDim(const OutputLayout& layout, Index observation_dim) {
    return observation_dim + layout.option_count + layout.action_dim;
  }

  NetworkInputs(const Policy& policy, const Trajectory& trajectory)
      : layout_(policy.layout),
        matrix_(Matrix::Zero(trajectory.row_count(), GetDim(layout_, trajectory.observation_dim))) {
    const Dictionary::KernelParameters& kernel = policy.dictionary->kernel();
    // The sign masks constant observations.
    matrix_.leftCols(trajectory.observation_dim) =
        kernel.Standardise(trajectory.observation_matrix()) * kernel.inverse_length_scale.cwiseSign().asDiagonal();
    for (Index row = 0; row < matrix_.rows(); ++row)
      matrix_(row, trajectory.observation_dim + trajectory.option[row]) = 1;
    SetActions(trajectory.action_matrix());
  }

  void SetActions(const ConstMatrixRef& actions) {
    matrix_.rightCols(layout_.action_dim) = kActionScale * actions.cwiseMax(-1).cwiseMin(1);
  }
  void SetOption(Index option) {
    auto one_hot = matrix_.middleCols(matrix_.cols() - layout_.action_dim - layout_.option_count, layout_.option_count);
    one_hot.setZero();
    one_hot.col(option).setOnes();
  }
  [[nodiscard]] const Matrix& matrix() const { return matrix_; }

 private:
  OutputLayout layout_;
  Matrix matrix_;
};

}  // namespace

NeuralCritic::NeuralCritic(const OutputLayout& layout, const Dictionary& dictionary, Index hidden_dim, Rng& rng)
    : Critic(layout.option_count, /*advantage_count=*/0, dictionary.feature_count()),
      networks_{Mlp(NetworkInputs::GetDim(layout, dictionary.observation_dim()), hidden_dim, 1, rng),
                Mlp(NetworkInputs::GetDim(layout, dictionary.observation_dim()), hidden_dim, 1, rng)} {}

Matrix NeuralCritic::ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const {
  const OutputLayout& layout = policy.layout;
  NetworkInputs inputs(policy, chunk.trajectory);
  Matrix outputs(chunk.trajectory.row_count(), layout.option_count);
  for (Index option = 0; option < layout.option_count; ++option) {
    inputs.SetOption(option);
    inputs.SetActions(chunk.policy_outputs.middleCols(layout.mean_offset(option), layout.action_dim));
    outputs.col(option) =
        networks_[0].ComputeOutputs(inputs.matrix()).cwiseMin(networks_[1].ComputeOutputs(inputs.matrix()));
  }
  return normaliser_.mean + normaliser_.stddev * outputs.array();
}

void NeuralCritic::Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches,
                       Rng& rng) {
  constexpr Index kMinibatchSize = 128;
  if (networks_[0].state().update_count == 0) {
    normaliser_.mean = ComputeConstantValue(batches, hyperparameters.gamma);
    for (Index i = 0; i < batches.size(); ++i) batches[i].values.SetValues(ComputeOptionValues(policy, batches[i]));
  }
  std::vector<Index> chunk_offsets{0};
  for (Index i = 0; i < batches.size(); ++i) {
    chunk_offsets.push_back(chunk_offsets.back() + batches[i].trajectory.step_count());
  }
  const Index step_count = chunk_offsets.back();
  Matrix inputs(step_count, NetworkInputs::GetDim(policy.layout, policy.dictionary->observation_dim()));
  Eigen::VectorXf targets(step_count);
  ParallelFor(batches.size(), [&](Index i) {
    const Trajectory& trajectory = batches[i].trajectory;
    const NetworkInputs chunk_inputs(policy, trajectory);
    const Eigen::VectorXf errors =
        ComputeGae(trajectory, batches[i].values, hyperparameters.gamma, hyperparameters.td_lambda);
    for (Index row = 0, step = chunk_offsets[i]; row < trajectory.row_count(); ++row) {
      if (IsSegmentEnd(trajectory.step_type[row])) continue;
      inputs.row(step) = chunk_inputs.matrix().row(row);
      targets[step++] = errors[row] + batches[i].values.q(row, trajectory.option[row]);
    }
  });
  const auto [scale, offset] = normaliser_.UpdateAndNormalise(targets);
  for (Mlp& network : networks_) network.RescaleOutput(0, scale, offset);

  std::array<std::vector<Index>, 2> permutations;
  for (std::vector<Index>& permutation : permutations) {
    permutation.resize(step_count);
    std::ranges::iota(permutation, 0);
    std::ranges::shuffle(permutation, rng);
  }
  const Index minibatch_count = std::max<Index>(1, step_count / kMinibatchSize);
  ParallelFor(std::ssize(networks_), [&](Index network_index) {
    Mlp& network = networks_.at(network_index);
    const auto first = permutations.at(network_index).begin();
    for (Index i = 0; i < minibatch_count; ++i) {
      const std::vector<Index> rows(first + i * step_count / minibatch_count,
                                    first + (i + 1) * step_count / minibatch_count);
      const auto subtract_targets = [&](Matrix& outputs) { outputs -= targets(rows); };
      network.ApplyAdamStep(network.ComputeLossGradient(inputs(rows, Eigen::placeholders::all), subtract_targets),
                            hyperparameters.critic_learning_rate);
    }
  });
}

Matrix NeuralCritic::ComputeActionGradients(const Policy& policy, const RecentBatchBuffer& batches,
                                            Index chunk_index) const {
  const TrajectoryChunk& chunk = batches[chunk_index];
  NetworkInputs inputs(policy, chunk.trajectory);
  inputs.SetActions(GatherActiveOption(policy.layout, chunk.trajectory, chunk.policy_outputs));
  return normaliser_.stddev * NetworkInputs::kActionScale *
         networks_.at(chunk_index % 2).ComputeInputGradients(inputs.matrix(), policy.layout.action_dim);
}

CriticNetworkState NeuralCritic::SaveNetworkState() const {
  return {.networks = {networks_[0].state(), networks_[1].state()},
          .target_statistics = Eigen::Vector2f(normaliser_.mean, normaliser_.stddev),
          .novelty = {}};
}

void NeuralCritic::RestoreNetworkState(const CriticNetworkState& state) {
  for (size_t i = 0; i < networks_.size(); ++i) networks_.at(i).RestoreState(state.networks.at(i));
  normaliser_ = {.mean = state.target_statistics(0, 0), .stddev = state.target_statistics(1, 0)};
}

}  // namespace okra
