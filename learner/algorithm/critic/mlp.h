#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "common/base/rng.h"
#include "common/math/matrix.h"

namespace okra {

// A multilayer perceptron. Each of its two hidden layers is followed by RMSNorm without a gain (Zhang
// and Sennrich 2019) and a ReLU. The normalisation bounds its values outside the data. Inputs are [rows, input_dim].
class Mlp {
 public:
  struct State {
    // For each hidden layer, a row of weights for each input and a row of biases; then each output's weights and bias.
    RowVector parameters;
    // Of the Adam optimiser.
    RowVector first_moment, second_moment;
    int64_t update_count = 0;
  };

  Mlp(Index input_dim, Index hidden_dim, Index output_dim, Rng& rng);

  [[nodiscard]] Matrix ComputeOutputs(const ConstMatrixRef& inputs) const { return RunForward(inputs).outputs; }
  // The gradients of the first output with respect to the last `count` inputs, [rows, count].
  [[nodiscard]] Matrix ComputeInputGradients(const ConstMatrixRef& inputs, Index count) const;
  // The gradient of the mean of the rows' losses with respect to the parameters. `differentiate_loss` replaces the
  // outputs by the derivatives of each row's loss with respect to them.
  [[nodiscard]] RowVector ComputeLossGradient(const ConstMatrixRef& inputs,
                                              absl::FunctionRef<void(Matrix& outputs)> differentiate_loss) const;

  // Adam (Kingma and Ba 2015).
  void ApplyAdamStep(const RowVector& gradient, float learning_rate);
  // Changes the output layer so that the value v of output `index` becomes scale * v + offset.
  void RescaleOutput(Index index, float scale, float offset);

  [[nodiscard]] const State& state() const { return state_; }
  // `state` must have the sizes of state().
  void RestoreState(State state) { state_ = std::move(state); }

 private:
  static constexpr int kHiddenLayerCount = 2;

  struct Activations {
    std::array<Matrix, kHiddenLayerCount> normalised, activated;
    std::array<Eigen::VectorXf, kHiddenLayerCount> inverse_rms;
    Matrix outputs;
  };

  // Maps a layer's part of a vector that has the layout of the parameters. The output layer is kHiddenLayerCount.
  template <typename Parameters>
  auto MapLayer(Parameters& parameters, int layer) const;
  [[nodiscard]] Activations RunForward(const ConstMatrixRef& inputs) const;
  // The gradients with respect to each hidden layer's pre-activations, given those with respect to the outputs.
  [[nodiscard]] std::array<Matrix, kHiddenLayerCount> RunBackward(const Activations& activations,
                                                                  const Matrix& output_gradients) const;

  Index input_dim_, hidden_dim_, output_dim_;
  State state_;
};

}  // namespace okra
