#include "learner/algorithm/critic/value_network_critic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "common/base/parallel.h"

namespace okra {
namespace {

// Options mostly have the same value, so their offsets learn more slowly than that value.
constexpr float kOptionOffsetScale = 0.25F;

// Proportional to the kernel's inverse length scales, so that the network ignores the same observations, and about 1
// for the relevant ones.
RowVector ComputeInputWeights(const Dictionary& dictionary) {
  const RowVector weights = dictionary.kernel().inverse_length_scale.normalized();
  return weights / std::sqrt(weights.array().square().square().sum() + 1e-30F);
}

Matrix ComputeValueNetworkInputs(const Dictionary& dictionary, const ConstMatrixRef& observations) {
  Matrix inputs = dictionary.kernel().Standardise(observations);
  const RowVector weights = ComputeInputWeights(dictionary);
  for (auto row : inputs.rowwise()) row.array() *= weights.array();
  return inputs;
}

// The main return in the form of an auxiliary one, and then those.
auto ListReturns(const Hyperparameters& hyperparameters) {
  std::array<AuxiliaryReturn, 1 + kAuxiliaryReturnCount> returns{{{.gamma = hyperparameters.gamma,
                                                                   .gae_lambda = hyperparameters.gae_lambda,
                                                                   .td_lambda = hyperparameters.td_lambda,
                                                                   .weight = 1}}};
  std::ranges::copy(hyperparameters.auxiliary_returns, returns.begin() + 1);
  return returns;
}

}  // namespace

ValueNetworkCritic::ValueNetworkCritic(const OutputLayout& layout, const Dictionary& dictionary, Index hidden_dim,
                                       ReplayBuffer& replay_buffer, Rng& rng)
    : Critic(/*option_count=*/0, /*advantage_count=*/0, dictionary.feature_count()),
      option_count_(layout.option_count),
      replay_buffer_(&replay_buffer),
      network_(dictionary.observation_dim(), hidden_dim, kReturnCount + (option_count_ > 1 ? option_count_ : 0), rng),
      novelty_model_(dictionary.observation_dim()) {}

Eigen::VectorXf ValueNetworkCritic::ConvertToValues(const Matrix& outputs, Index return_index) const {
  const TargetNormaliser& normaliser = normalisers_.at(return_index);
  return normaliser.mean + normaliser.stddev * outputs.col(return_index).array();
}

Matrix ValueNetworkCritic::ConvertToOptionValues(const Matrix& outputs) const {
  if (option_count_ == 1) return ConvertToValues(outputs, 0);
  return (kOptionOffsetScale * normalisers_[0].stddev * outputs.rightCols(option_count_)).colwise() +
         ConvertToValues(outputs, 0);
}

Matrix ValueNetworkCritic::ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const {
  return ConvertToOptionValues(
      network_.ComputeOutputs(ComputeValueNetworkInputs(*policy.dictionary, chunk.trajectory.observation_matrix())));
}

RowVector ValueNetworkCritic::ComputeNetworkSensitivity(const Dictionary& dictionary,
                                                        const ConstMatrixRef& states) const {
  if (normalisers_[0].stddev == 0) return RowVector::Zero(states.cols());
  const Matrix gradients = network_.ComputeInputGradients(ComputeValueNetworkInputs(dictionary, states), states.cols());
  return gradients.colwise().squaredNorm().cwiseProduct(ComputeInputWeights(dictionary).cwiseAbs2());
}

double ValueNetworkCritic::EstimateHurstExponent(const Hyperparameters& hyperparameters) const {
  constexpr double kMinHorizonRatio = 1.5;  // Closer horizons, as under a short time limit, cannot conflict.
  const double short_stddev = normalisers_[1 + kShortReturn].stddev;
  if (short_stddev == 0) return 0;
  const double horizon_ratio =
      (1 - hyperparameters.auxiliary_returns[kShortReturn].gamma) / (1 - hyperparameters.gamma);
  if (horizon_ratio < kMinHorizonRatio) return 1;
  return std::clamp(std::log(normalisers_[0].stddev / short_stddev) / std::log(horizon_ratio), 0.0, 1.0);
}

Eigen::VectorXf ValueNetworkCritic::ComputeReturnGae(const Trajectory& trajectory, Index return_index,
                                                     const Eigen::VectorXf& values, float gamma, float lambda) const {
  const Index row_count = trajectory.row_count();
  Eigen::VectorXf rewards = Eigen::Map<const Eigen::VectorXf>(trajectory.reward.data(), row_count);
  if (return_index == 1 + kNoveltyReturn) {  // A step earns the novelty of its next state.
    rewards.head(row_count - 1) =
        novelty_model_.ComputeNovelty(trajectory.observation_matrix().bottomRows(row_count - 1)).array() -
        mean_novelty_;
  }
  return ComputeGae(trajectory, rewards, values, gamma, lambda);
}

ValueNetworkCritic::RegressionData ValueNetworkCritic::ComputeTargets(const Dictionary& dictionary,
                                                                      const Trajectory& trajectory,
                                                                      const Hyperparameters& hyperparameters) const {
  const Matrix inputs = ComputeValueNetworkInputs(dictionary, trajectory.observation_matrix());
  const Matrix outputs = network_.ComputeOutputs(inputs);
  Matrix targets = Matrix::Zero(inputs.rows(), kReturnCount);
  const auto returns = ListReturns(hyperparameters);
  for (Index i = 0; i < kReturnCount; ++i) {
    if (i > 0 && returns.at(i).gamma == 0) continue;
    Eigen::VectorXf values = ConvertToValues(outputs, i);
    if (i == 0) {  // The recorded next option is a sample of the value upon arrival, so the policy is not needed.
      const Matrix option_values = ConvertToOptionValues(outputs);
      for (Index row = 0; row < values.size(); ++row) values[row] = option_values(row, trajectory.option[row]);
    }
    targets.col(i) = values + ComputeReturnGae(trajectory, i, values, returns.at(i).gamma, returns.at(i).td_lambda);
  }

  const Index step_count = trajectory.step_count();
  RegressionData data{.inputs = Matrix(step_count, inputs.cols()),
                      .targets = Matrix(step_count, kReturnCount),
                      .options = std::vector<uint8_t>(step_count)};
  for (Index row = 0, step = 0; row < inputs.rows(); ++row) {
    if (IsSegmentEnd(trajectory.step_type[row])) continue;
    data.inputs.row(step) = inputs.row(row);
    data.targets.row(step) = targets.row(row);
    data.options[step++] = trajectory.option[row];
  }
  return data;
}

void ValueNetworkCritic::NormaliseTargets(const RowVector& loss_weights, Matrix& targets) {
  for (Index i = 0; i < kReturnCount; ++i) {
    if (loss_weights[i] == 0) continue;
    Eigen::VectorXf column = targets.col(i);
    const auto [scale, offset] = normalisers_.at(i).UpdateAndNormalise(column);
    targets.col(i) = column;
    network_.RescaleOutput(i, scale, offset);
    if (i > 0 || option_count_ == 1) continue;
    for (Index option = 0; option < option_count_; ++option) network_.RescaleOutput(kReturnCount + option, scale, 0);
  }
}

void ValueNetworkCritic::RunReplayIteration(const Dictionary& dictionary, const Hyperparameters& hyperparameters,
                                            Index batch_step_count, Rng& rng) {
  constexpr Index kPartCount = 8;
  constexpr Index kNewPartCount = 2;  // These come from the last two batches, which the advantages need most.
  constexpr Index kMinibatchSize = 128;
  std::array<Trajectory, kPartCount> samples;
  const auto max_age = std::max<Index>(8 * batch_step_count, hyperparameters.max_replay_age);
  for (Index i = 0; i < kPartCount; ++i) {
    samples.at(i) =
        replay_buffer_->Sample(kReplayBatchSize / kPartCount, rng, i < kNewPartCount ? 2 * batch_step_count : max_age);
  }
  std::array<RegressionData, kPartCount> parts;
  ParallelFor(kPartCount, [&](Index i) { parts.at(i) = ComputeTargets(dictionary, samples.at(i), hyperparameters); });

  // Concatenate the parts in a random order of steps.
  Index step_count = 0;
  for (const RegressionData& part : parts) step_count += part.inputs.rows();
  std::vector<Index> positions(step_count);
  std::ranges::iota(positions, 0);
  std::ranges::shuffle(positions, rng);
  RegressionData data{.inputs = Matrix(step_count, dictionary.observation_dim()),
                      .targets = Matrix(step_count, kReturnCount),
                      .options = std::vector<uint8_t>(step_count)};
  for (auto position = positions.begin(); const RegressionData& part : parts) {
    for (Index row = 0; row < part.inputs.rows(); ++row, ++position) {
      data.inputs.row(*position) = part.inputs.row(row);
      data.targets.row(*position) = part.targets.row(row);
      data.options[*position] = part.options[row];
    }
  }

  RowVector loss_weights = RowVector::Ones(kReturnCount);
  for (Index i = 1; const AuxiliaryReturn& parameters : hyperparameters.auxiliary_returns) {
    loss_weights[i++] = parameters.gamma > 0 ? std::clamp(parameters.weight, 0.1F, 1.0F) : 0;
  }
  NormaliseTargets(loss_weights, data.targets);
  const Index minibatch_count = step_count / kMinibatchSize;
  for (Index i = 0; i < minibatch_count; ++i) {
    const Index first = i * step_count / minibatch_count;
    const auto differentiate_loss = [&](Matrix& outputs) {
      for (Index row = 0; row < outputs.rows(); ++row) {
        auto values = outputs.row(row).head<kReturnCount>();
        auto offsets = outputs.row(row).tail(outputs.cols() - kReturnCount);
        const Index option = data.options[first + row];
        if (option_count_ > 1) values[0] += kOptionOffsetScale * offsets[option];
        values = (values - data.targets.row(first + row)).cwiseProduct(loss_weights);
        offsets.setZero();
        if (option_count_ > 1) offsets[option] = kOptionOffsetScale * values[0];
      }
    };
    const auto inputs = data.inputs.middleRows(first, (i + 1) * step_count / minibatch_count - first);
    network_.ApplyAdamStep(network_.ComputeLossGradient(inputs, differentiate_loss),
                           hyperparameters.critic_learning_rate);
  }
}

Index ValueNetworkCritic::AddNewestBatch(const Policy& policy, const Hyperparameters& hyperparameters,
                                         const RecentBatchBuffer& batches, Rng& rng) {
  Index step_count = 0;
  for (Index i = 0; i < batches.size() && batches[i].age == 0; ++i) {
    replay_buffer_->Add(batches[i].trajectory);
    novelty_model_.AddStates(batches[i].trajectory.observation_matrix(), rng);
    step_count += batches[i].trajectory.step_count();
  }
  if (hyperparameters.auxiliary_returns[kNoveltyReturn].gamma == 0) return step_count;
  novelty_model_.SetKernel(policy.dictionary->kernel());
  mean_novelty_ = 0;
  Index row_count = 0;
  for (Index i = 0; i < batches.size() && batches[i].age == 0; ++i) {
    mean_novelty_ += novelty_model_.ComputeNovelty(batches[i].trajectory.observation_matrix()).sum();
    row_count += batches[i].trajectory.row_count();
  }
  mean_novelty_ /= static_cast<float>(row_count);
  return step_count;
}

void ValueNetworkCritic::Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches,
                             Rng& rng) {
  const auto returns = ListReturns(hyperparameters);
  for (Index i = 0; i < 1 + kNoveltyReturn; ++i) {
    if (normalisers_.at(i).stddev == 0) normalisers_.at(i).mean = ComputeConstantValue(batches, returns.at(i).gamma);
  }
  const Index batch_step_count = AddNewestBatch(policy, hyperparameters, batches, rng);
  for (int i = 0; i < hyperparameters.replay_iteration_count; ++i) {
    RunReplayIteration(*policy.dictionary, hyperparameters, batch_step_count, rng);
  }

  ParallelFor(batches.size(), [&](Index chunk_index) {
    TrajectoryChunk& chunk = batches[chunk_index];
    const Matrix outputs =
        network_.ComputeOutputs(ComputeValueNetworkInputs(*policy.dictionary, chunk.trajectory.observation_matrix()));
    chunk.values.SetValues(ConvertToOptionValues(outputs));
    for (Index i = 1; i < kReturnCount; ++i) {
      const AuxiliaryReturn& parameters = returns.at(i);
      if (parameters.weight == 0) continue;
      chunk.auxiliary_advantages.at(i - 1) =
          ComputeReturnGae(chunk.trajectory, i, ConvertToValues(outputs, i), parameters.gamma, parameters.gae_lambda);
    }
  });
}

CriticNetworkState ValueNetworkCritic::SaveNetworkState() const {
  Matrix statistics(2, kReturnCount);
  for (Index i = 0; i < kReturnCount; ++i) statistics.col(i) << normalisers_.at(i).mean, normalisers_.at(i).stddev;
  return {.networks = {network_.state()}, .target_statistics = statistics, .novelty = novelty_model_.state()};
}

void ValueNetworkCritic::RestoreNetworkState(const CriticNetworkState& state) {
  network_.RestoreState(state.networks.front());
  for (Index i = 0; i < kReturnCount; ++i) {
    normalisers_.at(i) = {.mean = state.target_statistics(0, i), .stddev = state.target_statistics(1, i)};
  }
  novelty_model_.RestoreState(state.novelty);
}

}  // namespace okra
