#include "learner/algorithm/critic/mlp.h"

#include <cmath>
#include <type_traits>

#include "common/math/matmul.h"

namespace okra {

template <typename Parameters>
auto Mlp::MapLayer(Parameters& parameters, int layer) const {
  using Layer = Eigen::Map<std::conditional_t<std::is_const_v<Parameters>, const Matrix, Matrix>>;
  auto* const data = parameters.data();
  if (layer == 0) return Layer(data, input_dim_ + 1, hidden_dim_);
  if (layer == 1) return Layer(data + (input_dim_ + 1) * hidden_dim_, hidden_dim_ + 1, hidden_dim_);
  return Layer(data + (input_dim_ + hidden_dim_ + 2) * hidden_dim_, output_dim_, hidden_dim_ + 1);
}

Mlp::Mlp(Index input_dim, Index hidden_dim, Index output_dim, Rng& rng)
    : input_dim_(input_dim), hidden_dim_(hidden_dim), output_dim_(output_dim) {
  state_.parameters = state_.first_moment = state_.second_moment =
      RowVector::Zero((input_dim + hidden_dim + 2) * hidden_dim + output_dim * (hidden_dim + 1));
  std::uniform_real_distribution<float> uniform(-1, 1);
  for (int layer = 0; layer <= kHiddenLayerCount; ++layer) {
    auto weights = MapLayer(state_.parameters, layer);
    const float scale = layer == kHiddenLayerCount ? 1 / static_cast<float>(hidden_dim)
                                                   : 1 / std::sqrt(static_cast<float>(weights.rows()));
    for (float& weight : weights.reshaped()) weight = scale * uniform(rng);
  }
  // With small first biases, the normalisation would discard the length of the input.
  MapLayer(state_.parameters, 0).bottomRows(1) *= 0.5F * std::sqrt(static_cast<float>(input_dim));
}

Mlp::Activations Mlp::RunForward(const ConstMatrixRef& inputs) const {
  Activations activations;
  for (int layer = 0; layer < kHiddenLayerCount; ++layer) {
    const auto weights = MapLayer(state_.parameters, layer);
    Matrix& normalised = activations.normalised.at(layer);
    normalised.resize(inputs.rows(), hidden_dim_);
    for (auto row : normalised.rowwise()) row = weights.row(weights.rows() - 1);
    MultiplyAdd(layer == 0 ? inputs : ConstMatrixRef(activations.activated[0]), weights.topRows(weights.rows() - 1), 1,
                normalised);
    activations.activated.at(layer).resizeLike(normalised);
    activations.inverse_rms.at(layer).resize(inputs.rows());
    simd::ApplyRmsNormAndRelu(MakeView(normalised), MakeView(activations.activated.at(layer)),
                              activations.inverse_rms.at(layer).data());
  }
  const auto output_layer = MapLayer(state_.parameters, kHiddenLayerCount);
  activations.outputs = MatMulTransposeB(activations.activated.back(), output_layer.leftCols(hidden_dim_));
  activations.outputs.rowwise() += output_layer.col(hidden_dim_).transpose();
  return activations;
}

std::array<Matrix, Mlp::kHiddenLayerCount> Mlp::RunBackward(const Activations& activations,
                                                            const Matrix& output_gradients) const {
  std::array<Matrix, kHiddenLayerCount> layer_gradients;
  for (int layer = kHiddenLayerCount - 1; layer >= 0; --layer) {
    const auto next_weights = MapLayer(state_.parameters, layer + 1);
    Matrix& gradients = layer_gradients.at(layer);
    gradients = layer == 0 ? MatMul(layer_gradients[1], next_weights.topRows(hidden_dim_).transpose())
                           : MatMul(output_gradients, next_weights.leftCols(hidden_dim_));
    simd::BackpropagateRmsNormAndRelu(MakeConstView(activations.activated.at(layer)),
                                      MakeConstView(activations.normalised.at(layer)),
                                      activations.inverse_rms.at(layer).data(), MakeView(gradients));
  }
  return layer_gradients;
}

Matrix Mlp::ComputeInputGradients(const ConstMatrixRef& inputs, Index count) const {
  Matrix output_gradients = Matrix::Zero(inputs.rows(), output_dim_);
  output_gradients.col(0).setOnes();
  return MatMulTransposeB(RunBackward(RunForward(inputs), output_gradients).front(),
                          MapLayer(state_.parameters, 0).middleRows(input_dim_ - count, count));
}

RowVector Mlp::ComputeLossGradient(const ConstMatrixRef& inputs,
                                   absl::FunctionRef<void(Matrix& outputs)> differentiate_loss) const {
  Activations activations = RunForward(inputs);
  Matrix& output_gradients = activations.outputs;
  differentiate_loss(output_gradients);
  output_gradients /= static_cast<float>(inputs.rows());
  const std::array<Matrix, kHiddenLayerCount> layer_gradients = RunBackward(activations, output_gradients);
  const RowVector ones = RowVector::Ones(inputs.rows());
  RowVector gradient = RowVector::Zero(state_.parameters.size());
  for (int layer = 0; layer < kHiddenLayerCount; ++layer) {
    auto weights = MapLayer(gradient, layer);
    MultiplyAdd((layer == 0 ? inputs : ConstMatrixRef(activations.activated[0])).transpose(), layer_gradients.at(layer),
                1, weights.topRows(weights.rows() - 1));
    MultiplyAdd(ones, layer_gradients.at(layer), 1, weights.bottomRows(1));
  }
  auto output_layer = MapLayer(gradient, kHiddenLayerCount);
  MultiplyAdd(output_gradients.transpose(), activations.activated.back(), 1, output_layer.leftCols(hidden_dim_));
  output_layer.col(hidden_dim_) = MatMul(ones, output_gradients).transpose();
  return gradient;
}

void Mlp::ApplyAdamStep(const RowVector& gradient, float learning_rate) {
  constexpr float kBeta1 = 0.9F;
  constexpr float kBeta2 = 0.995F;
  constexpr float kEpsilon = 1e-16F;  // Keeps the moments of a zero gradient from becoming denormal, which is slow.
  auto& [parameters, first_moment, second_moment, update_count] = state_;
  ++update_count;
  const auto compute_bias_correction = [&](double beta) {
    return static_cast<float>(1 - std::pow(beta, update_count));
  };
  const float step_size = learning_rate * std::sqrt(compute_bias_correction(kBeta2)) / compute_bias_correction(kBeta1);
  simd::ApplyAdamStep(gradient.data(), {.beta1 = kBeta1, .beta2 = kBeta2, .epsilon = kEpsilon, .step_size = step_size},
                      first_moment.data(), second_moment.data(), parameters.data(), parameters.size());
}

void Mlp::RescaleOutput(Index index, float scale, float offset) {
  auto output_layer = MapLayer(state_.parameters, kHiddenLayerCount);
  output_layer.row(index) *= scale;
  output_layer(index, hidden_dim_) += offset;
}

}  // namespace okra
