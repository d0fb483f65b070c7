#include "learner/algorithm/critic/kernel_critic.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/base/parallel.h"
#include "common/math/matmul.h"
#include "learner/algorithm/option_blocks.h"

namespace okra {

KernelCritic::KernelCritic(const OutputLayout& layout, FunctionSpace& space, SolverType solver_type,
                           Index advantage_count)
    : Critic(layout.option_count, advantage_count, space.dictionary()->feature_count()),
      solver_(&space.RegisterSolver(solver_type)) {}

Matrix KernelCritic::ComputeOptionValues(const Policy& /*policy*/, const TrajectoryChunk& chunk) const {
  return MatMulTransposeB(chunk.features, coefficients().values);
}

void KernelCritic::Fit(const Policy& /*policy*/, const Hyperparameters& hyperparameters, RecentBatchBuffer& batches,
                       Rng& /*rng*/) {
  if (Matrix& values = coefficients().values; values.isZero(0)) {
    const float constant = ComputeConstantValue(batches, hyperparameters.gamma);
    values.rightCols(1).setConstant(constant);
    for (Index i = 0; i < batches.size(); ++i) batches[i].values.SetValues(batches[i].values.q.array() + constant);
  }
  for (int i = 0; i < hyperparameters.critic_iteration_count; ++i) RunRidgeIteration(hyperparameters, batches);
}

// With many options, each has too few steps for a regression of its own, and bootstrapping would amplify its errors. So
// the differences between options are fitted more slowly, which does not change their limit.
void KernelCritic::CoupleOptions(const Hyperparameters& hyperparameters, const RecentBatchBuffer& batches,
                                 Matrix& direction) {
  const float option_ratio = std::min(1.0F, 2 / static_cast<float>(batches.option_occupancy().size()));
  const float coupling = 1 - (1 - hyperparameters.option_coupling) * option_ratio * std::sqrt(option_ratio);
  ApplyOptionCoupling(coupling, batches.option_occupancy(), direction);
}

void KernelCritic::RunRidgeIteration(const Hyperparameters& hyperparameters, RecentBatchBuffer& batches) {
  Matrix& values = coefficients().values;
  const Matrix gradient = ParallelSum(batches.size(), [&](Index i) {
    const TrajectoryChunk& chunk = batches[i];
    const Eigen::VectorXf errors =
        ComputeGae(chunk.trajectory, chunk.values, hyperparameters.gamma, hyperparameters.td_lambda);
    Matrix output_gradients = Matrix::Zero(errors.size(), values.rows());
    for (Index row = 0; row < errors.size(); ++row) {
      output_gradients(row, chunk.trajectory.option[row]) = chunk.weight * errors[row];
    }
    return MatMulTransposeA(output_gradients, chunk.features);
  });
  Matrix direction = Matrix::Zero(gradient.rows(), gradient.cols());
  direction.rightCols(solver_->size()) = solver_->Solve(gradient.rightCols(solver_->size()));
  CoupleOptions(hyperparameters, batches, direction);

  // The Gram matrix is estimated from older states, so the unscaled direction can overshoot. The squared error is
  // quadratic along the direction, so its minimum has a closed form.
  std::vector<Matrix> value_changes(batches.size());
  const double curvature = ParallelSum(batches.size(), [&](Index i) {
    const TrajectoryChunk& chunk = batches[i];
    value_changes[i] = MatMulTransposeB(chunk.features, direction);
    double sum = 1e-30;
    for (Index row = 0; row < value_changes[i].rows(); ++row) {
      const double change = value_changes[i](row, chunk.trajectory.option[row]);
      if (!IsSegmentEnd(chunk.trajectory.step_type[row])) sum += chunk.weight * change * change;
    }
    return sum;
  });
  const float step_size = ComputeExactStepSize(gradient, direction, curvature);
  values += step_size * direction;
  ParallelFor(batches.size(),
              [&](Index i) { batches[i].values.SetValues(batches[i].values.q + step_size * value_changes[i]); });
}

void LinearCritic::OnDictionaryChanged(const FunctionSpace& space) {
  Matrix& values = coefficients().values;
  const Index linear_count = solver().size();
  const Index centre_count = values.cols() - linear_count;
  const Matrix cross_gram = space.feature_gram().topRightCorner(centre_count, linear_count).cast<float>();
  values.rightCols(linear_count) += solver().Solve(MatMul(values.leftCols(centre_count), cross_gram));
  values.leftCols(centre_count).setZero();
}

}  // namespace okra
