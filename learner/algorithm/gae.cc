#include "learner/algorithm/gae.h"

#include <utility>

namespace okra {
namespace {

// `compute_td_error(row, discount)` gets the discount of the next row's value, which is 0 after a termination.
Eigen::VectorXf AccumulateTdErrors(const Trajectory& trajectory, float gamma, float lambda,
                                   const auto& compute_td_error) {
  Eigen::VectorXf advantages = Eigen::VectorXf::Zero(trajectory.row_count());
  for (Index row = trajectory.row_count() - 1; row >= 0; --row) {
    if (IsSegmentEnd(trajectory.step_type[row])) continue;
    const float discount = trajectory.step_type[row + 1] == StepType::kTerminated ? 0 : gamma;
    advantages[row] = compute_td_error(row, discount) + gamma * lambda * advantages[row + 1];
  }
  return advantages;
}

}  // namespace

OptionValues::OptionValues(const OutputLayout& layout, const ConstMatrixRef& policy_outputs, Matrix values)
    : termination_probability(
          Matrix(policy_outputs.middleCols(layout.termination_offset(), layout.option_count)).array().logistic()),
      option_probability(Softmax(policy_outputs.middleCols(layout.option_logit_offset(), layout.option_count))) {
  SetValues(std::move(values));
}

void OptionValues::SetValues(Matrix values) {
  q = std::move(values);
  v = option_probability.cwiseProduct(q).rowwise().sum();
}

Eigen::VectorXf ComputeGae(const Trajectory& trajectory, const OptionValues& values, float gamma, float lambda) {
  return AccumulateTdErrors(trajectory, gamma, lambda, [&](Index row, float discount) {
    const Index option = trajectory.option[row];
    return trajectory.reward[row] +
           (discount * values.ComputeValueUponArrival(row + 1, option) - values.q(row, option));
  });
}

Eigen::VectorXf ComputeGae(const Trajectory& trajectory, const Eigen::VectorXf& rewards, const Eigen::VectorXf& values,
                           float gamma, float lambda) {
  return AccumulateTdErrors(trajectory, gamma, lambda, [&](Index row, float discount) {
    return rewards[row] + (discount * values[row + 1] - values[row]);
  });
}

}  // namespace okra
