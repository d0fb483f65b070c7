#include "learner/algorithm/policy_update.h"

#include <algorithm>
#include <utility>

#include "common/base/parallel.h"
#include "common/math/matmul.h"
#include "learner/algorithm/advantages.h"
#include "learner/algorithm/option_blocks.h"

namespace okra {
namespace {

// The bounds loss: a quadratic penalty on means beyond the action bounds. Without it, a mean far beyond a bound gets no
// gradient, because all its samples are clipped to the same control.
void AddBoundsLossGradient(const Policy& policy, const TrajectoryChunk& chunk, Matrix& output_gradients) {
  constexpr float kBoundsLossCoefficient = 0.002F;
  const RowVector coefficient = chunk.weight * kBoundsLossCoefficient * (-2 * policy.log_sigma).array().exp();
  for (Index row = 0; row < output_gradients.rows(); ++row) {
    const Index offset = policy.layout.mean_offset(chunk.trajectory.option[row]);
    for (Index i = 0; i < policy.layout.action_dim; ++i) {
      const float mean = chunk.policy_outputs(row, offset + i);
      output_gradients(row, offset + i) -= coefficient[i] * (mean - std::min(std::max(mean, -1.0F), 1.0F));
    }
  }
}

struct ParameterGradient {
  void operator+=(const ParameterGradient& other) {
    coefficients += other.coefficients;
    covariance.log_sigma += other.covariance.log_sigma;
    covariance.unit_lower += other.covariance.unit_lower;
  }

  Matrix coefficients;
  CovarianceGradient covariance;
};

ParameterGradient ComputeParameterGradient(const GradientEstimator& estimator, const Policy& policy,
                                           const RecentBatchBuffer& batches, const Hyperparameters& hyperparameters) {
  const NormalisedAdvantages advantages = ComputeNormalisedAdvantages(batches, hyperparameters);
  return ParallelSum(batches.size(), [&](Index i) -> ParameterGradient {
    const TrajectoryChunk& chunk = batches[i];
    auto [mean_gradients, covariance_gradient] =
        estimator.EstimateGradient(policy, batches, i, advantages.by_chunk[i], advantages.stddev);
    OptionValues normalised_values = chunk.values;
    // Only the differences between options matter, and a common offset would cost precision.
    normalised_values.SetValues((chunk.values.q.colwise() - chunk.values.q.col(0)) / advantages.stddev);
    Matrix output_gradients = ComputePolicyGradient(
        policy.layout, chunk.trajectory, normalised_values, mean_gradients,
        Eigen::VectorXf::Constant(chunk.trajectory.row_count(), chunk.weight), hyperparameters.deliberation_cost);
    AddBoundsLossGradient(policy, chunk, output_gradients);
    return {.coefficients = MatMulTransposeA(output_gradients, chunk.features),
            .covariance = std::move(covariance_gradient)};
  });
}

// The change of the termination and option logits: their direction divided by the Fisher information at the prior, and
// weight decay towards the prior.
Matrix ComputeOptionLogitChange(const Policy& policy, const ConstMatrixRef& direction,
                                const Hyperparameters& hyperparameters) {
  const Index option_count = policy.layout.option_count;
  Matrix offset_from_prior = policy.coefficients.bottomRows(2 * option_count);
  offset_from_prior.topRightCorner(option_count, 1).array() -= kPriorTerminationLogit;
  const float fisher_information =
      Sigmoid(kPriorTerminationLogit) * Sigmoid(-kPriorTerminationLogit) / static_cast<float>(option_count);
  return hyperparameters.option_learning_rate / fisher_information * direction -
         hyperparameters.option_logit_decay * offset_from_prior;
}

}  // namespace

double UpdatePolicy(const PolicyUpdateStrategies& strategies, const RecentBatchBuffer& batches,
                    const ConstMatrixRef& kl_states, double target_kl, const Hyperparameters& hyperparameters,
                    Policy& policy) {
  const Index output_dim = policy.layout.output_dim();
  const Index mean_count = policy.layout.mean_count();
  const Index logit_count = output_dim - mean_count;
  const ParameterGradient gradient = ComputeParameterGradient(*strategies.estimator, policy, batches, hyperparameters);
  Matrix direction = strategies.preconditioner->ComputeDirection(
      policy, gradient.coefficients, hyperparameters.option_coupling, batches.option_occupancy());
  direction.bottomRows(logit_count) =
      ComputeOptionLogitChange(policy, direction.bottomRows(logit_count), hyperparameters);

  // Measure the KL divergence of the unscaled direction, for the means and for the logits.
  Matrix stacked(2 * output_dim, direction.cols());
  stacked << policy.coefficients, direction;
  const Matrix values = policy.dictionary->EvaluateFunctions(kl_states, stacked);
  const Matrix outputs = values.leftCols(output_dim);
  const Matrix output_changes = values.rightCols(output_dim);
  const auto compute_unscaled_kl = [&](Index first, Index count) {
    Matrix changed = outputs;
    changed.middleCols(first, count) += output_changes.middleCols(first, count);
    return std::abs(ComputeKlDivergence(policy, outputs, changed)) + 1e-20;
  };
  const double mean_kl = compute_unscaled_kl(0, mean_count);
  const double logit_kl = compute_unscaled_kl(mean_count, logit_count);

  // Scale each part. The means get the part of `target_kl` that the covariance leaves.
  Policy updated = policy;
  const double covariance_kl =
      strategies.covariance_updater.UpdateCovariance(gradient.covariance, target_kl, mean_kl, hyperparameters, updated);
  RowVector scales(output_dim);
  scales.head(mean_count)
      .setConstant(static_cast<float>(std::sqrt(std::max(0.0, target_kl - covariance_kl) / mean_kl)));
  scales.tail(logit_count).setConstant(static_cast<float>(std::min(1.0, std::sqrt(target_kl / logit_kl))));
  const double output_kl = ComputeKlDivergence(policy, outputs, outputs + output_changes * scales.asDiagonal());

  updated.coefficients += scales.asDiagonal() * direction;
  DecayOptionDifferences(hyperparameters.option_mean_decay, policy.layout.option_count,
                         updated.coefficients.topRows(mean_count));
  policy = std::move(updated);
  return output_kl + covariance_kl;
}

}  // namespace okra
