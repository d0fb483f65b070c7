// Automatic relevance determination (ARD): a length scale for each observation.
#pragma once

#include <optional>
#include <span>

#include "learner/algorithm/basis/kernel_options.h"
#include "learner/algorithm/basis/running_moments.h"

namespace okra {

// The relevance of each observation, up to a common factor, from the mean squared input gradients of functions at
// `states`. Each of `function_groups` is [functions, features], and the groups have equal weight.
// `external_sensitivity` has the squared gradients of one more group.
RowVector ComputeInputSensitivity(const Dictionary& dictionary, std::span<const Matrix> function_groups,
                                  const ConstMatrixRef& states, const RowVector& external_sensitivity);

// Standardises each observation that varies, and makes its squared inverse length scale proportional to `relevance`.
// Without a `fixed_bandwidth`, the bandwidth grows with the number of relevant observations.
// The mean squared length of a scaled state is 1 / bandwidth^2. Fixed bandwidths in `options` replace `relevance`.
Dictionary::KernelParameters FitKernelParameters(const KernelOptions& options, const RunningMoments& moments,
                                                 const RowVector& relevance, std::optional<double> fixed_bandwidth);

}  // namespace okra
