#include "learner/algorithm/basis/length_scales.h"

#include <algorithm>
#include <cmath>

namespace okra {
namespace {

// The same data resolve less detail in more dimensions. The participation ratio of `weights` counts those dimensions.
double ChooseBandwidth(const RowVector& weights) {
  constexpr double kMinBandwidth = 0.6, kMaxBandwidth = 1.7, kBandwidthOfOneDimension = 0.38;
  const double dimension_count = std::pow(weights.normalized().sum(), 2);
  return std::clamp(kBandwidthOfOneDimension * std::sqrt(dimension_count), kMinBandwidth, kMaxBandwidth);
}

}  // namespace

RowVector ComputeInputSensitivity(const Dictionary& dictionary, std::span<const Matrix> function_groups,
                                  const ConstMatrixRef& states, const RowVector& external_sensitivity) {
  // A long length scale reduces the gradient, which lengthens the scale again. The offset and the square root keep this
  // feedback from suppressing an observation before it has been useful.
  constexpr float kSensitivityOffset = 0.04F;
  RowVector total = external_sensitivity / (external_sensitivity.mean() + 1e-30F);
  for (const Matrix& coefficients : function_groups) {
    RowVector sensitivity = RowVector::Zero(states.cols());
    for (const Matrix& gradients : dictionary.ComputeInputGradients(states, coefficients)) {
      sensitivity += gradients.colwise().squaredNorm();
    }
    total += sensitivity / (sensitivity.mean() + 1e-30F);
  }
  return (total.array() + kSensitivityOffset).sqrt();
}

Dictionary::KernelParameters FitKernelParameters(const KernelOptions& options, const RunningMoments& moments,
                                                 const RowVector& relevance, std::optional<double> fixed_bandwidth) {
  const RowVector stddev = moments.GetStddev().cast<float>();
  const RowVector min_stddev = moments.GetMinStddev();
  const ObservationMask varies = moments.FindVaryingObservations();
  const RowVector weights = varies.select(relevance, 0);
  const auto bandwidth = static_cast<float>(fixed_bandwidth.value_or(ChooseBandwidth(weights)));
  RowVector inverse_length_scale = (weights / (weights.sum() + 1e-30F)).cwiseSqrt() / bandwidth;
  if (options.fixed_bandwidths.size() > 0) {
    inverse_length_scale =
        varies.select((std::sqrt(static_cast<float>(varies.count())) * options.fixed_bandwidths).cwiseInverse(), 0);
  }
  return {.mean = moments.GetMean().cast<float>(),
          .inverse_std = stddev.cwiseMax(min_stddev).cwiseInverse(),
          .inverse_length_scale = inverse_length_scale,
          .linear_scale = options.has_linear_term ? bandwidth : 0,
          .type = options.type};
}

}  // namespace okra
