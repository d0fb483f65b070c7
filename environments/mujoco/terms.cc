#include "environments/mujoco/terms.h"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "environments/mujoco/sampling.h"

namespace okra {

RewardTerm::RewardTerm(const v1::RewardTerm& spec, SymbolTable& symbols, double reward_period)
    : spec_(spec), reward_period_(reward_period) {
  if (!spec.has_measure() && !spec.has_formula()) {
    throw Error("expected a measure (sum, squares, norm, rate or alive) or a formula");
  }
  if (spec.measure() != v1::RewardTerm::ALIVE) {
    quantity_ = Quantity::FromTerm(spec, symbols);
    if (!spec.has_measure() && quantity_->size() > 1)
      throw Error("the formula has ", quantity_->size(), " expressions, so 'measure' is required");
  } else if (spec.has_read() || spec.has_formula()) {
    throw Error("'measure: alive' cannot be combined with 'read' or 'formula'");
  }
}

void RewardTerm::ResetRateBaseline() {
  if (quantity_ && spec_.measure() == v1::RewardTerm::RATE) previous_sum_ = quantity_->Read().sum();
}

double RewardTerm::ComputeMeasure(bool terminated) {
  if (!quantity_) return terminated ? 0 : 1;
  const Eigen::ArrayXd& values = quantity_->Read();
  switch (spec_.measure()) {
    case v1::RewardTerm::SQUARES:
      return values.square().sum();
    case v1::RewardTerm::NORM:
      return values.matrix().norm();
    case v1::RewardTerm::RATE:
      return (values.sum() - std::exchange(previous_sum_, values.sum())) / reward_period_;
    default:
      return values.sum();
  }
}

double RewardTerm::ComputeReward(bool terminated) {
  return std::clamp((has_nonzero_weight() ? spec_.weight() : 1) * ComputeMeasure(terminated), -spec_.limit(),
                    spec_.limit());
}

TerminationTerm::TerminationTerm(const v1::TerminationTerm& spec, SymbolTable& symbols)
    : spec_(spec),
      quantity_(spec.has_when() ? Quantity::FromCondition(spec.when(), symbols) : Quantity(spec.read(), symbols)) {
  const bool has_bound = spec.has_above() || spec.has_below() || spec.has_at_least() || spec.has_at_most();
  if (spec.has_when() && (has_bound || spec.has_read()))
    throw Error("'when' cannot be combined with 'read' or a bound");
  if (!spec.has_when() && !has_bound) throw Error("expected a bound: above, below, at_least or at_most");
  const double lower = std::max(spec.above(), spec.at_least()), upper = std::min(spec.below(), spec.at_most());
  if (lower >= upper) {
    throw Error("empty healthy range: lower bound ", lower, " must be less than upper bound ", upper,
                "; the episode continues while the value is within the bounds");
  }
}

bool TerminationTerm::IsTerminal() {
  const Eigen::ArrayXd& x = quantity_.Read();
  if (spec_.has_when()) return x[0] != 0;
  return !(x > spec_.above() && x < spec_.below() && x >= spec_.at_least() && x <= spec_.at_most()).all();
}

ResetTerm::ResetTerm(const v1::ResetTerm& spec, SymbolTable& symbols) : spec_(spec), model_(symbols.model) {
  const bool is_position = spec.field() == v1::Quantity::QPOS;
  if (!spec.has_field() || (!is_position && spec.field() != v1::Quantity::QVEL)) {
    throw Error("'field' must be qpos or qvel");
  }
  const ConstSpan slice = ResolveField(spec.field(), GetObjectName(spec), symbols).stored;
  symbols.AddElementCount(std::ssize(slice));
  sample_.resize(ComputeSliceLength(spec, std::ssize(slice)));
  double* field = is_position ? symbols.data->qpos : symbols.data->qvel;
  target_ = field + (slice.data() - field) + spec.from();
  ValidateSampleSpec(spec, sample_.size());
  EpisodeRng validation_rng;
  SampleVector(spec, validation_rng, sample_);
  if (spec.within_range()) SelectJoints(symbols.data->qpos);
  if (!spec.clamp()) return;
  if (!is_position) throw Error("'clamp' requires 'field: qpos'");
  upper_bounds_.setConstant(sample_.size(), std::numeric_limits<double>::infinity());
  lower_bounds_ = -upper_bounds_;
  const mjModel& m = *symbols.model;
  for (int64_t joint = 0; joint < m.njnt; ++joint) {
    const Eigen::Index index = field + m.jnt_qposadr[joint] - target_;
    if (index < 0 || index >= sample_.size() || !m.jnt_limited[joint] || m.jnt_type[joint] == mjJNT_BALL) continue;
    lower_bounds_[index] = m.jnt_range[2 * joint];
    upper_bounds_[index] = m.jnt_range[2 * joint + 1];
  }
}

void ResetTerm::SelectJoints(const double* qpos) {
  if (spec_.field() != v1::Quantity::QPOS) throw Error("'within_range' requires 'field: qpos'");
  if (!spec_.centre().empty() || !spec_.uniform().empty() || !spec_.radius().empty() || spec_.has_normal() ||
      spec_.has_longer_than() || spec_.has_shorter_than() || spec_.replace()) {
    throw Error(
        "'within_range' cannot be combined with centre, uniform, normal, radius, longer_than, shorter_than or replace");
  }
  const mjModel& m = *model_;
  for (int64_t joint = 0; joint < m.njnt; ++joint) {
    const int type = m.jnt_type[joint];
    if (type == mjJNT_FREE || (type == mjJNT_SLIDE && !m.jnt_limited[joint])) continue;
    const Eigen::Index begin = qpos + m.jnt_qposadr[joint] - target_, end = begin + (type == mjJNT_BALL ? 4 : 1);
    if (end <= 0 || begin >= sample_.size()) continue;
    if (begin < 0 || end > sample_.size())
      throw Error("'from' and 'to' select a part of the quaternion of joint ", joint, "; expected all 4 elements");
    selected_joints_.push_back({.id = joint, .offset = begin});
  }
  if (selected_joints_.empty()) throw Error("'within_range' selects no hinge, ball or limited slide joint");
}

void ResetTerm::SampleJointPositions(Rng& rng) {
  const mjModel& m = *model_;
  for (const auto [joint, offset] : selected_joints_) {
    const double low = m.jnt_limited[joint] ? m.jnt_range[2 * joint] : -std::numbers::pi;
    const double high = m.jnt_limited[joint] ? m.jnt_range[2 * joint + 1] : std::numbers::pi;
    if (m.jnt_type[joint] != mjJNT_BALL) {
      target_[offset] = std::uniform_real_distribution(low, high)(rng);
    } else if (m.jnt_limited[joint]) {
      const double angle = std::uniform_real_distribution(0.0, high)(rng);
      mju_axisAngle2Quat(target_ + offset, SampleUnitVector(3, rng).data(), angle);
    } else {
      std::ranges::copy(SampleUnitVector(4, rng), target_ + offset);
    }
  }
}

void ResetTerm::Apply(Rng& rng) {
  if (spec_.within_range()) {
    SampleJointPositions(rng);
    return;
  }
  SampleVector(spec_, rng, sample_);
  Eigen::Map<Eigen::VectorXd> target(target_, sample_.size());
  if (spec_.replace()) target.setZero();
  target += sample_;
  if (spec_.clamp()) target = target.cwiseMax(lower_bounds_).cwiseMin(upper_bounds_);
}

}  // namespace okra
