#pragma once

#include <cstdint>
#include <vector>

#include "common/policy/policy.h"
#include "learner/algorithm/basis/kernel_options.h"

namespace okra {

// The maximum number of feature values that the recent batches may have.
inline constexpr int64_t kMaxFeatureValueCount = int64_t{1} << 29;

enum class CriticType : uint8_t { kValueNetwork, kKernel, kLinear, kCompatible, kNeural };
enum class GradientType : uint8_t { kStochastic, kDeterministic };
enum class PreconditionerType : uint8_t { kNatural, kPlain };
enum class ExplorationType : uint8_t { kLearned, kScheduled, kFixed };

// The structure of an agent, which is fixed for a run. docs/variants.md describes the alternatives.
struct AgentOptions {
  Index observation_dim = 1;
  OutputLayout layout;
  uint64_t seed = 0;
  KernelOptions kernel;

  CriticType critic = CriticType::kValueNetwork;
  GradientType gradient = GradientType::kStochastic;  // kDeterministic needs a compatible or neural critic.
  PreconditionerType preconditioner = PreconditionerType::kNatural;

  ExplorationType exploration = ExplorationType::kLearned;  // kLearned needs the stochastic gradient.
  double initial_sigma = 1;
  bool has_full_covariance = false;
  std::vector<double> action_correlations;  // The strict lower triangle, row by row. Empty for uncorrelated actions.

  int recent_batch_count = 1;
  Index batch_size = 1;         // In environment steps. Actual batches may be larger.
  Index critic_hidden_dim = 1;  // For a value network or a neural critic.
  Index replay_capacity = 1;    // In environment steps, for the same two.
};

}  // namespace okra
