#pragma once

#include <utility>

#include "common/math/matrix.h"

namespace okra {

using ObservationMask = Eigen::Array<bool, 1, Eigen::Dynamic>;

// Exponential moving averages of the observations' means and variances, for the observation normaliser.
class RunningMoments {
 public:
  struct State {
    MatrixD sums;           // [2, observation_dim]: decayed sums of the batches' means, and of their mean squares.
    double weight = 0;      // The decayed number of batches.
    RowVectorD max_stddev;  // The largest standard deviation so far.
  };

  explicit RunningMoments(Index observation_dim)
      : state_{.sums = MatrixD::Zero(2, observation_dim), .max_stddev = RowVectorD::Zero(observation_dim)} {}

  // `observations` is [count, observation_dim]. Outliers are clipped. The statistics below are defined after the first
  // call.
  void Update(const ConstMatrixRef& observations);

  [[nodiscard]] RowVectorD GetMean() const { return state_.sums.row(0) / state_.weight; }
  // At least 0.8 of its largest value so far. Otherwise, once a policy held an observation steady, the kernel would
  // shrink until start states and disturbances were outside its support.
  [[nodiscard]] RowVectorD GetStddev() const;
  // A standard deviation below this is rounding error: of float32, or of float64 in an observation that should be 0.
  [[nodiscard]] RowVector GetMinStddev() const { return (1e-6F * GetMean().cast<float>().cwiseAbs()).cwiseMax(1e-11F); }
  // Whether each observation has varied by more than rounding error.
  [[nodiscard]] ObservationMask FindVaryingObservations() const {
    return GetStddev().cast<float>().array() > GetMinStddev().array();
  }

  [[nodiscard]] const State& state() const { return state_; }
  void RestoreState(State state) { state_ = std::move(state); }

 private:
  [[nodiscard]] RowVectorD GetRecentStddev() const;

  State state_;
};

}  // namespace okra
