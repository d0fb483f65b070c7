#pragma once

#include <string>

#include "common/policy/dictionary.h"

namespace okra {

struct KernelOptions {
  [[nodiscard]] Index max_centre_count() const { return has_centres ? centre_budget : 0; }

  KernelType type = KernelType::kGaussian;
  bool has_centres = true;  // False for a purely linear kernel.
  bool has_linear_term = true;
  Index centre_budget = 0;  // It also sets the sizes of state samples, even if the kernel has no centres.
  // NOLINTNEXTLINE(readability-redundant-member-init): designated initialisers may then omit it.
  RowVector fixed_bandwidths = {};  // One for each observation, or empty if the length scales are learned.
};

// Parses a sum of kernels such as "gaussian+linear". Throws Error for an unknown kernel or an invalid sum.
KernelOptions ParseKernelOptions(const std::string& name);

// The name that ParseKernelOptions takes for these options, or for the options that gave this dictionary.
std::string FormatKernelName(const KernelOptions& options);
std::string FormatKernelName(const Dictionary& dictionary);

}  // namespace okra
