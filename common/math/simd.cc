#include "common/math/simd.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

// Vectors are stored in arrays, which scalable instruction sets forbid. The other x86 targets add nothing used here.
#define HWY_DISABLED_TARGETS \
  (HWY_ALL_SVE | HWY_RVV | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/math/simd.cc"
#include "hwy/foreach_target.h"  // Includes this file once more for each instruction set.
// Keep these after foreach_target.h.
#include "hwy/contrib/algo/transform-inl.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace okra::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using std::ptrdiff_t;

// The tile widths are the largest whose accumulators fit in 32 registers, or in 16.
constexpr int kTileVectorCount = HWY_MAX_BYTES >= 64 ? 4 : 2;
constexpr int kDotTileColumnCount = HWY_MAX_BYTES >= 64 ? 4 : 3;

// Loads a vector of d's type, or only its first `lane_count` lanes if `is_partial`. B is that type or int8_t.
template <typename D, typename B>
HWY_INLINE hn::Vec<D> Load(D d, const B* values, bool is_partial, size_t lane_count) {
  const hn::Rebind<B, D> storage_tag;
  const auto loaded = is_partial ? hn::LoadN(storage_tag, values, lane_count) : hn::LoadU(storage_tag, values);
  if constexpr (std::is_same_v<B, int8_t>) {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), loaded));
  } else {
    return loaded;
  }
}

// The register-blocked microkernel: updates kRowCount rows by kVectorCount vectors of c, starting at (i, j). If
// kIsPartial, the last vector has only `lane_count` lanes.
template <int kRowCount, int kVectorCount, bool kIsPartial, typename T, typename B>
HWY_NOINLINE void MultiplyTile(const View<const T>& a, const View<const B>& b, T scale, const View<T>& c, ptrdiff_t i,
                               ptrdiff_t j, size_t lane_count) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  std::array<std::array<hn::Vec<decltype(d)>, kVectorCount>, kRowCount> accumulators;
  for (auto& row : accumulators) row.fill(hn::Zero(d));
  const T* a_values = a.data + i * a.row_stride;
  const B* b_values = b.data + j;
  for (ptrdiff_t k = 0; k < a.columns; ++k, a_values += a.column_stride, b_values += b.row_stride) {
    std::array<hn::Vec<decltype(d)>, kVectorCount> b_vectors;
    HWY_UNROLL(8)
    for (int v = 0; v < kVectorCount; ++v) {
      b_vectors[v] = Load(d, b_values + v * lanes, kIsPartial && v == kVectorCount - 1, lane_count);
    }
    HWY_UNROLL(8)
    for (int r = 0; r < kRowCount; ++r) {
      const auto a_broadcast = hn::Set(d, a_values[r * a.row_stride]);
      HWY_UNROLL(8)
      for (int v = 0; v < kVectorCount; ++v) {
        accumulators[r][v] = hn::MulAdd(a_broadcast, b_vectors[v], accumulators[r][v]);
      }
    }
  }
  HWY_UNROLL(8)
  for (int r = 0; r < kRowCount; ++r) {
    HWY_UNROLL(8)
    for (int v = 0; v < kVectorCount; ++v) {
      T* c_values = c.data + (i + r) * c.row_stride + j + v * lanes;
      if (kIsPartial && v == kVectorCount - 1) {
        hn::StoreN(hn::MulAdd(hn::Set(d, scale), accumulators[r][v], hn::LoadN(d, c_values, lane_count)), d, c_values,
                   lane_count);
      } else {
        hn::StoreU(hn::MulAdd(hn::Set(d, scale), accumulators[r][v], hn::LoadU(d, c_values)), d, c_values);
      }
    }
  }
}

template <int kVectorCount, bool kIsPartial, typename T, typename B>
void MultiplyStrip(const View<const T>& a, const View<const B>& b, T scale, const View<T>& c, ptrdiff_t j) {
  const size_t lane_count = c.columns - j - (kVectorCount - 1) * hn::Lanes(hn::ScalableTag<T>());
  ptrdiff_t i = 0;
  for (; i + 6 <= c.rows; i += 6) MultiplyTile<6, kVectorCount, kIsPartial>(a, b, scale, c, i, j, lane_count);
  for (; i + 4 <= c.rows; i += 4) MultiplyTile<4, kVectorCount, kIsPartial>(a, b, scale, c, i, j, lane_count);
  for (; i + 2 <= c.rows; i += 2) MultiplyTile<2, kVectorCount, kIsPartial>(a, b, scale, c, i, j, lane_count);
  if (i < c.rows) MultiplyTile<1, kVectorCount, kIsPartial>(a, b, scale, c, i, j, lane_count);
}

// Updates the columns from j on, which fill at most kVectorCount vectors.
template <int kVectorCount, typename T, typename B>
void MultiplyRemainder(const View<const T>& a, const View<const B>& b, T scale, const View<T>& c, ptrdiff_t j) {
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(hn::ScalableTag<T>()));
  if (c.columns - j > (kVectorCount - 1) * lanes) {
    MultiplyStrip<kVectorCount, true>(a, b, scale, c, j);
  } else if constexpr (kVectorCount > 1) {
    MultiplyRemainder<kVectorCount - 1>(a, b, scale, c, j);
  }
}

template <typename T, typename B>
void MultiplyPanels(View<const T> a, View<const B> b, T scale, View<T> c) {
  constexpr ptrdiff_t kPanelDepth = 96;  // This many rows of a strip of b fit in the L1 cache.
  const ptrdiff_t lanes = hn::Lanes(hn::ScalableTag<T>());
  for (ptrdiff_t remaining = a.columns; remaining > 0; remaining -= kPanelDepth) {
    a.columns = std::min(remaining, kPanelDepth);
    ptrdiff_t j = 0;
    // A single row needs a wider tile, to have enough independent accumulators to hide the latency of an addition.
    for (; c.rows == 1 && j + 8 * lanes <= c.columns; j += 8 * lanes) {
      MultiplyTile<1, 8, false>(a, b, scale, c, 0, j, 0);
    }
    for (; j + kTileVectorCount * lanes <= c.columns; j += kTileVectorCount * lanes) {
      MultiplyStrip<kTileVectorCount, false>(a, b, scale, c, j);
    }
    MultiplyRemainder<kTileVectorCount>(a, b, scale, c, j);
    a.data += a.columns * a.column_stride;
    b.data += a.columns * b.row_stride;
  }
}

void MultiplyAddFloat(View<const float> a, View<const float> b, float scale, View<float> c) {
  MultiplyPanels(a, b, scale, c);
}

void MultiplyAddInt8(View<const float> a, View<const int8_t> b, float scale, View<float> c) {
  MultiplyPanels(a, b, scale, c);
}

void MultiplyAddDouble(View<const double> a, View<const double> b, double scale, View<double> c) {
  MultiplyPanels(a, b, scale, c);
}

// Computes the dot products of kRowCount rows of a, from row i, with kColumnCount rows of b, from row j.
template <int kRowCount, int kColumnCount>
HWY_NOINLINE void ComputeDotTile(const View<const float>& a, const View<const float>& b, const View<float>& c,
                                 ptrdiff_t i, ptrdiff_t j) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  std::array<std::array<hn::Vec<decltype(d)>, kColumnCount>, kRowCount> accumulators;
  for (auto& row : accumulators) row.fill(hn::Zero(d));
  const auto accumulate = [&](ptrdiff_t k, auto load) HWY_ATTR {
    std::array<hn::Vec<decltype(d)>, kColumnCount> b_values;
    HWY_UNROLL(8)
    for (int s = 0; s < kColumnCount; ++s) b_values[s] = load(b.data + (j + s) * b.row_stride + k);
    HWY_UNROLL(8)
    for (int r = 0; r < kRowCount; ++r) {
      const auto a_values = load(a.data + (i + r) * a.row_stride + k);
      HWY_UNROLL(8)
      for (int s = 0; s < kColumnCount; ++s) accumulators[r][s] = hn::MulAdd(a_values, b_values[s], accumulators[r][s]);
    }
  };
  ptrdiff_t k = 0;
  for (; k + lanes <= a.columns; k += lanes) accumulate(k, [&](const float* x) HWY_ATTR { return hn::LoadU(d, x); });
  accumulate(k, [&](const float* x) HWY_ATTR { return hn::LoadN(d, x, a.columns - k); });
  HWY_UNROLL(8)
  for (int r = 0; r < kRowCount; ++r) {
    HWY_UNROLL(8)
    for (int s = 0; s < kColumnCount; ++s) {
      c.data[(i + r) * c.row_stride + j + s] = hn::ReduceSum(d, accumulators[r][s]);
    }
  }
}

template <int kRowCount>
void ComputeDotStrip(const View<const float>& a, const View<const float>& b, const View<float>& c, ptrdiff_t i) {
  ptrdiff_t j = 0;
  for (; j + kDotTileColumnCount <= b.rows; j += kDotTileColumnCount) {
    ComputeDotTile<kRowCount, kDotTileColumnCount>(a, b, c, i, j);
  }
  for (; j + 2 <= b.rows; j += 2) ComputeDotTile<kRowCount, 2>(a, b, c, i, j);
  if (j < b.rows) ComputeDotTile<kRowCount, 1>(a, b, c, i, j);
}

void MatMulTransposeB(View<const float> a, View<const float> b, View<float> c) {
  ptrdiff_t i = 0;
  for (; i + 4 <= a.rows; i += 4) ComputeDotStrip<4>(a, b, c, i);
  for (; i < a.rows; ++i) ComputeDotStrip<1>(a, b, c, i);
}

// Flushing results below exp(-30) to zero keeps denormal numbers, which are slow, out of later products.
template <typename V>
HWY_INLINE V ExpFlushToZero(V exponent) {
  const hn::DFromV<V> d;
  const V cutoff = hn::Set(d, -30.0F);
  return hn::IfThenZeroElse(hn::Lt(exponent, cutoff), hn::Exp(d, hn::Max(exponent, cutoff)));
}

void ApplyGaussianKernel(float* x, const float* biases, float offset, ptrdiff_t size) {
  hn::Transform1(hn::ScalableTag<float>(), x, size, biases, [=](auto d, auto a, auto b) HWY_ATTR {
    return ExpFlushToZero(hn::Add(hn::Add(a, b), hn::Set(d, offset)));
  });
}

void ApplyMaternKernel(float* x, const float* biases, float offset, bool add_gaussian, ptrdiff_t size) {
  hn::Transform1(hn::ScalableTag<float>(), x, size, biases, [=](auto d, auto a, auto b) HWY_ATTR {
    const auto exponent = hn::Min(hn::Add(hn::Add(a, b), hn::Set(d, offset)), hn::Zero(d));
    const auto scaled_distance = hn::Sqrt(hn::Mul(exponent, hn::Set(d, -6.0F)));
    const auto decay = ExpFlushToZero(hn::Neg(scaled_distance));
    const auto matern = hn::MulAdd(scaled_distance, decay, decay);
    return add_gaussian ? hn::Add(matern, ExpFlushToZero(exponent)) : matern;
  });
}

void ApplyFourierFeatures(float* x, float offset, ptrdiff_t size) {
  hn::Transform(hn::ScalableTag<float>(), x, size,
                [=](auto d, auto a) HWY_ATTR { return hn::Cos(d, hn::Add(a, hn::Set(d, offset))); });
}

// Calls function(load, store) for each vector of a row of `size` values. The last vector may be partial.
template <typename Function>
HWY_INLINE void ForEachVector(ptrdiff_t size, const Function& function) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<ptrdiff_t>(hn::Lanes(d));
  ptrdiff_t i = 0;
  for (; i + lanes <= size; i += lanes) {
    function([&](const float* row) HWY_ATTR { return hn::LoadU(d, row + i); },
             [&](auto values, float* row) HWY_ATTR { hn::StoreU(values, d, row + i); });
  }
  if (i == size) return;
  function([&](const float* row) HWY_ATTR { return hn::LoadN(d, row + i, size - i); },
           [&](auto values, float* row) HWY_ATTR { hn::StoreN(values, d, row + i, size - i); });
}

float ComputeMeanProduct(const float* a, const float* b, ptrdiff_t size) {
  const hn::ScalableTag<float> d;
  auto sum = hn::Zero(d);
  ForEachVector(size, [&](auto load, auto /*store*/) HWY_ATTR { sum = hn::MulAdd(load(a), load(b), sum); });
  return hn::ReduceSum(d, sum) / static_cast<float>(size);
}

void ApplyRmsNormAndRelu(View<float> x, View<float> activated, float* inverse_rms) {
  const hn::ScalableTag<float> d;
  for (ptrdiff_t i = 0; i < x.rows; ++i) {
    const float* row = x.data + i * x.row_stride;
    inverse_rms[i] = 1 / std::sqrt(ComputeMeanProduct(row, row, x.columns) + 1e-6F);
  }
  for (ptrdiff_t i = 0; i < x.rows; ++i) {
    float* row = x.data + i * x.row_stride;
    const auto factor = hn::Set(d, inverse_rms[i]);
    ForEachVector(x.columns, [&](auto load, auto store) HWY_ATTR {
      const auto normalised = hn::Mul(load(row), factor);
      store(normalised, row);
      store(hn::Max(normalised, hn::Zero(d)), activated.data + i * activated.row_stride);
    });
  }
}

void BackpropagateRmsNormAndRelu(View<const float> activated, View<const float> normalised, const float* inverse_rms,
                                 View<float> gradients) {
  const hn::ScalableTag<float> d;
  for (ptrdiff_t i = 0; i < gradients.rows; ++i) {
    float* row = gradients.data + i * gradients.row_stride;
    // RMSNorm removes the gradient's component along its output.
    const auto radial =
        hn::Set(d, ComputeMeanProduct(row, activated.data + i * activated.row_stride, gradients.columns));
    const auto factor = hn::Set(d, inverse_rms[i]);
    ForEachVector(gradients.columns, [&](auto load, auto store) HWY_ATTR {
      const auto x = load(normalised.data + i * normalised.row_stride);
      store(hn::Mul(factor, hn::NegMulAdd(radial, x, hn::IfThenElseZero(hn::Gt(x, hn::Zero(d)), load(row)))), row);
    });
  }
}

void ApplyAdamStep(const float* gradient, AdamCoefficients coefficients, float* first_moment, float* second_moment,
                   float* parameters, ptrdiff_t size) {
  const hn::ScalableTag<float> d;
  const auto update_moment = [&](auto moment, auto value, float beta) HWY_ATTR {
    return hn::MulAdd(hn::Set(d, beta), moment,
                      hn::Mul(hn::Set(d, 1 - beta), hn::Add(value, hn::Set(d, coefficients.epsilon))));
  };
  ForEachVector(size, [&](auto load, auto store) HWY_ATTR {
    const auto values = load(gradient);
    const auto first = update_moment(load(first_moment), values, coefficients.beta1);
    const auto second = update_moment(load(second_moment), hn::Mul(values, values), coefficients.beta2);
    store(first, first_moment);
    store(second, second_moment);
    store(hn::NegMulAdd(hn::Set(d, coefficients.step_size), hn::Div(first, hn::Sqrt(second)), load(parameters)),
          parameters);
  });
}

const char* GetInstructionSet() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace okra::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace okra::simd {

HWY_EXPORT(MultiplyAddFloat);
HWY_EXPORT(MultiplyAddInt8);
HWY_EXPORT(MultiplyAddDouble);
HWY_EXPORT(MatMulTransposeB);
HWY_EXPORT(ApplyGaussianKernel);
HWY_EXPORT(ApplyMaternKernel);
HWY_EXPORT(ApplyFourierFeatures);
HWY_EXPORT(ApplyRmsNormAndRelu);
HWY_EXPORT(BackpropagateRmsNormAndRelu);
HWY_EXPORT(ApplyAdamStep);
HWY_EXPORT(GetInstructionSet);

void MultiplyAdd(View<const float> a, View<const float> b, float scale, View<float> c) {
  HWY_DYNAMIC_DISPATCH(MultiplyAddFloat)(a, b, scale, c);
}

void MultiplyAdd(View<const float> a, View<const int8_t> b, float scale, View<float> c) {
  HWY_DYNAMIC_DISPATCH(MultiplyAddInt8)(a, b, scale, c);
}

void MultiplyAdd(View<const double> a, View<const double> b, double scale, View<double> c) {
  HWY_DYNAMIC_DISPATCH(MultiplyAddDouble)(a, b, scale, c);
}

void MatMulTransposeB(View<const float> a, View<const float> b, View<float> c) {
  HWY_DYNAMIC_DISPATCH(MatMulTransposeB)(a, b, c);
}

void ApplyGaussianKernel(float* x, const float* biases, float offset, std::ptrdiff_t size) {
  HWY_DYNAMIC_DISPATCH(ApplyGaussianKernel)(x, biases, offset, size);
}

void ApplyMaternKernel(float* x, const float* biases, float offset, bool add_gaussian, std::ptrdiff_t size) {
  HWY_DYNAMIC_DISPATCH(ApplyMaternKernel)(x, biases, offset, add_gaussian, size);
}

void ApplyFourierFeatures(float* x, float offset, std::ptrdiff_t size) {
  HWY_DYNAMIC_DISPATCH(ApplyFourierFeatures)(x, offset, size);
}

void ApplyRmsNormAndRelu(View<float> x, View<float> activated, float* inverse_rms) {
  HWY_DYNAMIC_DISPATCH(ApplyRmsNormAndRelu)(x, activated, inverse_rms);
}

void BackpropagateRmsNormAndRelu(View<const float> activated, View<const float> normalised, const float* inverse_rms,
                                 View<float> gradients) {
  HWY_DYNAMIC_DISPATCH(BackpropagateRmsNormAndRelu)(activated, normalised, inverse_rms, gradients);
}

void ApplyAdamStep(const float* gradient, AdamCoefficients coefficients, float* first_moment, float* second_moment,
                   float* parameters, std::ptrdiff_t size) {
  HWY_DYNAMIC_DISPATCH(ApplyAdamStep)(gradient, coefficients, first_moment, second_moment, parameters, size);
}

const char* GetInstructionSet() { return HWY_DYNAMIC_DISPATCH(GetInstructionSet)(); }

}  // namespace okra::simd
#endif
