#pragma once

#include <vector>

#include "learner/algorithm/basis/function_space.h"
#include "learner/algorithm/buffer/recent_batch_buffer.h"
#include "learner/algorithm/critic/mlp.h"
#include "learner/algorithm/critic/novelty_model.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {

// The parts of a critic that are expanded in the policy's dictionary, and are projected when it changes.
struct CriticCoefficients {
  Matrix values;      // [options, features]: Q(s, w). Zero for a neural critic. A value network has no rows.
  Matrix advantages;  // [options * actions, features]: the compatible critic's g_w(s). Other critics have no rows.
};

// The parts of a critic that do not depend on the dictionary. Only networks have any.
struct CriticNetworkState {
  std::vector<Mlp::State> networks;
  Matrix target_statistics;  // [2, value functions]: the mean and the standard deviation of each TargetNormaliser.
  NoveltyModel::State novelty;
};

// An estimate of the option value function Q(s, w).
class Critic {
 public:
  virtual ~Critic() = default;

  // Q(s, w) as [rows, options], for a chunk whose features and policy outputs are those of `policy`. Thread-safe.
  [[nodiscard]] virtual Matrix ComputeOptionValues(const Policy& policy, const TrajectoryChunk& chunk) const = 0;

  // Moves the critic towards the TD(lambda) returns of `batches`, whose forward pass must be up to date. Every critic
  // but the neural one also updates the chunks' values.
  virtual void Fit(const Policy& policy, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches,
                   Rng& rng) = 0;

  // The sum over raw `states` of the value's squared gradient with respect to each standardised observation, up to a
  // factor. It is zero for a critic whose coefficients determine that gradient.
  [[nodiscard]] virtual RowVector ComputeNetworkSensitivity(const Dictionary& dictionary,
                                                            const ConstMatrixRef& /*states*/) const {
    return RowVector::Zero(dictionary.observation_dim());
  }

  // The exponent with which the standard deviation of the return grows with its horizon: 1 if rewards persist, 0.5 if
  // they are uncorrelated, and 0 if later rewards cancel earlier ones. It is 0 until the critic has fitted the main and
  // the short return, whose discounts `hyperparameters` gives.
  [[nodiscard]] virtual double EstimateHurstExponent(const Hyperparameters& /*hyperparameters*/) const { return 0; }

  // Called after the coefficients were projected onto a new dictionary, and the space's solvers were factorised.
  virtual void OnDictionaryChanged(const FunctionSpace& /*space*/) {}

  [[nodiscard]] virtual CriticNetworkState SaveNetworkState() const { return {}; }
  // `state` must have the dimensions that SaveNetworkState gives.
  virtual void RestoreNetworkState(const CriticNetworkState& /*state*/) {}

  [[nodiscard]] const CriticCoefficients& coefficients() const { return coefficients_; }
  [[nodiscard]] CriticCoefficients& coefficients() { return coefficients_; }

 protected:
  Critic(Index option_count, Index advantage_count, Index feature_count)
      : coefficients_{.values = Matrix::Zero(option_count, feature_count),
                      .advantages = Matrix::Zero(advantage_count, feature_count)} {}

 private:
  CriticCoefficients coefficients_;
};

// A critic that also models the action value Q_U(s, w, a).
class ActionGradientSource {
 public:
  virtual ~ActionGradientSource() = default;

  // grad_a Q_U(s, w, a) at the active option's mean, [rows, actions], for one chunk of the batches of the last Fit.
  // Thread-safe.
  [[nodiscard]] virtual Matrix ComputeActionGradients(const Policy& policy, const RecentBatchBuffer& batches,
                                                      Index chunk_index) const = 0;
};

// The constant value function whose mean TD error on `batches` is 0. Starting from it makes a critic invariant to the
// reward's offset.
float ComputeConstantValue(const RecentBatchBuffer& batches, float gamma);

// The fraction of the variance of the newest batch's TD(lambda) returns that its values explain.
double ComputeExplainedVariance(const RecentBatchBuffer& batches, const Hyperparameters& hyperparameters);

}  // namespace okra
