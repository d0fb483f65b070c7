// The reward, termination and reset terms of a task, each bound to one simulation. The constructors throw Error if a
// term is invalid for the model.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "common/base/rng.h"
#include "environments/mujoco/quantity.h"

namespace okra {

class RewardTerm {
 public:
  // `reward_period` is the simulated time between calls to ComputeReward, in seconds.
  RewardTerm(const v1::RewardTerm& spec, SymbolTable& symbols, double reward_period);

  // Stores the sum from which the next rate is measured. Call it after each reset, and after a goal changes.
  void ResetRateBaseline();
  // Returns the weighted reward, or the unweighted measure if the weight is 0. Call it once per repeat of an action.
  double ComputeReward(bool terminated);
  [[nodiscard]] const std::string& name() const { return spec_.name(); }
  [[nodiscard]] bool has_nonzero_weight() const { return spec_.weight() != 0; }

  // Returns the values that persist between steps.
  std::span<double> state() { return {&previous_sum_, 1}; }

 private:
  double ComputeMeasure(bool terminated);

  v1::RewardTerm spec_;
  std::optional<Quantity> quantity_;
  double reward_period_;
  double previous_sum_ = 0;
};

class TerminationTerm {
 public:
  TerminationTerm(const v1::TerminationTerm& spec, SymbolTable& symbols);

  bool IsTerminal();

 private:
  v1::TerminationTerm spec_;
  Quantity quantity_;
};

class ResetTerm {
 public:
  ResetTerm(const v1::ResetTerm& spec, SymbolTable& symbols);

  // Throws Error if no sample has a norm within the spec's bounds.
  void Apply(Rng& rng);

 private:
  void SelectJoints(const double* qpos);
  void SampleJointPositions(Rng& rng);

  v1::ResetTerm spec_;
  const mjModel* model_;
  double* target_;
  Eigen::VectorXd sample_;
  Eigen::VectorXd lower_bounds_, upper_bounds_;  // They are empty unless `clamp` is set.
  struct SelectedJoint {
    int64_t id;
    Eigen::Index offset;  // It is relative to `target_`.
  };
  std::vector<SelectedJoint> selected_joints_;  // It is empty unless `within_range` is set.
};

}  // namespace okra
