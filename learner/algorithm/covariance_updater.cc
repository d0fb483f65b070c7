#include "learner/algorithm/covariance_updater.h"

#include <Eigen/Cholesky>

#include "absl/strings/str_join.h"
#include "common/base/error.h"
#include "common/math/matmul.h"
#include "common/policy/gaussian.h"

namespace okra {

CovarianceUpdater::CovarianceUpdater(const AgentOptions& options)
    : exploration_(options.exploration), initial_log_sigma_(RowVector::Zero(options.layout.action_dim)) {
  if (!options.has_full_covariance) return;
  Matrix correlations = Matrix::Identity(options.layout.action_dim, options.layout.action_dim);
  for (Index next = 0, row = 1; next < std::ssize(options.action_correlations); ++row) {
    for (Index column = 0; column < row; ++column) {
      correlations(row, column) = static_cast<float>(options.action_correlations[next++]);
    }
  }
  const Eigen::LLT<Matrix> cholesky(correlations);
  const Matrix factor = cholesky.matrixL();
  if (cholesky.info() != Eigen::Success || factor.diagonal().minCoeff() < 0.01F) {
    throw Error("correlations (", absl::StrJoin(options.action_correlations, ", ").substr(0, 200),
                ") form a matrix that is not positive definite; expected a valid correlation matrix");
  }
  initial_log_sigma_ = factor.diagonal().array().log();
  initial_unit_lower_ = factor * factor.diagonal().cwiseInverse().asDiagonal();
}

RowVector CovarianceUpdater::ComputeLogSigma(double sigma) const {
  return initial_log_sigma_.array() + static_cast<float>(std::log(sigma));
}

void CovarianceUpdater::InitialiseCovariance(double sigma, Policy& policy) const {
  policy.log_sigma = ComputeLogSigma(sigma);
  policy.covariance_unit_lower = initial_unit_lower_;
}

double CovarianceUpdater::UpdateCovariance(const CovarianceGradient& gradient, double target_kl,
                                           double unscaled_mean_kl, const Hyperparameters& hyperparameters,
                                           Policy& policy) const {
  constexpr float kLearningRate = 0.15F;  // The natural gradient has 0.5, at which exploration collapses early.
  // Towards the initial correlations. Without it, noisy updates would accumulate without bound.
  constexpr float kUnitLowerDecay = 0.01F;
  if (exploration_ == ExplorationType::kFixed) return 0;
  RowVector log_sigma = ComputeLogSigma(hyperparameters.min_sigma);
  double unit_lower_kl = 0;
  if (exploration_ == ExplorationType::kLearned) {
    // A change of the bounds is not part of the gradient update, and leaves the means their KL divergence.
    policy.log_sigma = policy.log_sigma.cwiseMin(ComputeLogSigma(hyperparameters.max_sigma)).cwiseMax(log_sigma);
    // The Fisher information is 2 for a log sigma, and 1 for an element of the unit lower triangle.
    const RowVector log_sigma_direction = kLearningRate * gradient.log_sigma;
    const Matrix lower_direction = (2 * kLearningRate * gradient.unit_lower).triangularView<Eigen::StrictlyLower>();
    const auto scale = static_cast<float>(std::sqrt(
        target_kl / (unscaled_mean_kl + log_sigma_direction.squaredNorm() + lower_direction.squaredNorm() / 2)));
    log_sigma = (policy.log_sigma + scale * log_sigma_direction)
                    .cwiseMin(ComputeLogSigma(hyperparameters.max_sigma))
                    .cwiseMax(log_sigma);
    if (policy.has_full_covariance()) {
      unit_lower_kl = (scale * lower_direction).squaredNorm() / 2;
      policy.covariance_unit_lower += kUnitLowerDecay * (initial_unit_lower_ - policy.covariance_unit_lower) +
                                      MatMul(ComputeCholeskyFactor(policy), scale * lower_direction) *
                                          (-policy.log_sigma).array().exp().matrix().asDiagonal();
    }
  }
  const double kl = unit_lower_kl + (log_sigma - policy.log_sigma).squaredNorm();
  policy.log_sigma = log_sigma;
  return kl;
}

}  // namespace okra
