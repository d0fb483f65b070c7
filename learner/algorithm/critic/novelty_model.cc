#include "learner/algorithm/critic/novelty_model.h"

#include <algorithm>
#include <cmath>

#include "common/math/matmul.h"

namespace okra {

NoveltyModel::NoveltyModel(Index observation_dim) {
  constexpr Index kReservoirSize = 256;
  state_.reservoir = Matrix::Zero(kReservoirSize, observation_dim);
}

void NoveltyModel::AddStates(const ConstMatrixRef& observations, Rng& rng) {
  state_.step_count += observations.rows();
  std::bernoulli_distribution is_replaced(static_cast<double>(observations.rows()) /
                                          static_cast<double>(state_.step_count));
  std::uniform_int_distribution<Index> row(0, observations.rows() - 1);
  for (auto state : state_.reservoir.rowwise()) {
    if (is_replaced(rng)) state = observations.row(row(rng));
  }
}

Matrix NoveltyModel::ScaleObservations(const ConstMatrixRef& observations) const {
  // A typical state has norm 1, whatever the bandwidth.
  return kernel_.Standardise(observations) * kernel_.inverse_length_scale.normalized().asDiagonal();
}

void NoveltyModel::SetKernel(const Dictionary::KernelParameters& kernel) {
  kernel_ = kernel;
  scaled_reservoir_ = ScaleObservations(state_.reservoir).transpose();
  squared_norms_ = scaled_reservoir_.colwise().squaredNorm();
}

Eigen::VectorXf NoveltyModel::ComputeNovelty(const ConstMatrixRef& observations) const {
  constexpr float kMinSquaredDistance = 0.01F;
  constexpr Index kChunkRowCount = 12;  // Their distances stay in cache.
  const Matrix states = ScaleObservations(observations);
  Eigen::VectorXf squared_distances = states.rowwise().squaredNorm();
  Matrix distances(kChunkRowCount, squared_norms_.size());
  for (Index first = 0; first < states.rows(); first += kChunkRowCount) {
    const Index count = std::min(kChunkRowCount, states.rows() - first);
    for (auto row : distances.rowwise()) row = squared_norms_;
    MultiplyAdd(states.middleRows(first, count), scaled_reservoir_, -2, distances.topRows(count));
    for (Index i = 0; i < count; ++i) squared_distances[first + i] += distances.row(i).minCoeff();
  }
  return 0.5F * (squared_distances.array().max(0) + kMinSquaredDistance).log();
}

}  // namespace okra
