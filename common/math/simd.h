// The SIMD kernels that dominate training time. Each is compiled for AVX-512, AVX2 and the baseline instruction set,
// and is dispatched at run time to the best one for the CPU. None allocates.
#pragma once

#include <cstddef>
#include <cstdint>

namespace okra::simd {

// A matrix whose element (i, j) is data[i * row_stride + j * column_stride].
template <typename T>
struct View {
  T* data;
  std::ptrdiff_t rows, columns, row_stride, column_stride;
};

// c += scale * a b. The column_stride of b and c must be 1.
void MultiplyAdd(View<const float> a, View<const float> b, float scale, View<float> c);
void MultiplyAdd(View<const float> a, View<const int8_t> b, float scale, View<float> c);
void MultiplyAdd(View<const double> a, View<const double> b, double scale, View<double> c);

// c = a b', optimised for a b with few rows. The column_stride of all three must be 1.
void MatMulTransposeB(View<const float> a, View<const float> b, View<float> c);

// x[i] = exp(x[i] + biases[i] + offset), flushed to 0 where that is negligible relative to 1.
void ApplyGaussianKernel(float* x, const float* biases, float offset, std::ptrdiff_t size);

// Like ApplyGaussianKernel, with the Matern 3/2 kernel, or with the sum of both kernels if `add_gaussian`. The sum x[i]
// + biases[i] + offset is minus half a squared distance.
void ApplyMaternKernel(float* x, const float* biases, float offset, bool add_gaussian, std::ptrdiff_t size);

// x[i] = cos(x[i] + offset)
void ApplyFourierFeatures(float* x, float offset, std::ptrdiff_t size);

// RMSNorm without a gain, then ReLU, on each row. `x` is normalised in place, `activated` gets max(x, 0), and
// `inverse_rms` each row's factor. Here and below, the column_stride of all matrices must be 1.
void ApplyRmsNormAndRelu(View<float> x, View<float> activated, float* inverse_rms);

// Maps `gradients` from the outputs of ApplyRmsNormAndRelu to its inputs, in place.
void BackpropagateRmsNormAndRelu(View<const float> activated, View<const float> normalised, const float* inverse_rms,
                                 View<float> gradients);

struct AdamCoefficients {
  float beta1, beta2, epsilon;
  float step_size;  // Includes the bias corrections.
};

// One Adam update of `size` parameters and their two moments. `epsilon` is added to both moments.
void ApplyAdamStep(const float* gradient, AdamCoefficients coefficients, float* first_moment, float* second_moment,
                   float* parameters, std::ptrdiff_t size);

// Returns the dispatched instruction set, such as "AVX2".
const char* GetInstructionSet();

}  // namespace okra::simd
