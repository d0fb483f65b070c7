#pragma once

#include "common/policy/policy.h"
#include "common/rollout/trajectory.h"

namespace okra {

// The option values and option probabilities at each row of a trajectory. The matrices are [rows, options].
struct OptionValues {
  // `policy_outputs` is [rows, layout.output_dim()], and `values` is Q(s, w).
  OptionValues(const OutputLayout& layout, const ConstMatrixRef& policy_outputs, Matrix values);
  OptionValues() = default;

  // Replaces Q, and recomputes V.
  void SetValues(Matrix values);

  // U(w, s) = (1 - beta_w(s)) Q(s, w) + beta_w(s) V(s), the option value upon arrival (Sutton, Precup and Singh 1999).
  [[nodiscard]] float ComputeValueUponArrival(Index row, Index option) const {
    return q(row, option) + termination_probability(row, option) * (v[row] - q(row, option));
  }

  Matrix q;                        // Q(s, w)
  Matrix termination_probability;  // beta_w(s)
  Matrix option_probability;       // pi(w | s)
  Eigen::VectorXf v;               // V(s), the mean of Q under pi
};

// Generalised advantage estimation (Schulman et al. 2016) of Q_U(s, w, a) - Q(s, w) for each row, from the TD errors
// r + gamma U(w, s') - Q(s, w). A truncated segment bootstraps from U at its final observation; a terminated one does
// not. The final row of a segment gets 0.
Eigen::VectorXf ComputeGae(const Trajectory& trajectory, const OptionValues& values, float gamma, float lambda);

// The same from state values, and any `rewards`. Both have one element for each row.
Eigen::VectorXf ComputeGae(const Trajectory& trajectory, const Eigen::VectorXf& rewards, const Eigen::VectorXf& values,
                           float gamma, float lambda);

}  // namespace okra
