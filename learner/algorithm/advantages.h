#pragma once

#include <vector>

#include "learner/algorithm/buffer/recent_batch_buffer.h"
#include "learner/algorithm/hyperparameters.h"

namespace okra {

struct NormalisedAdvantages {
  std::vector<Eigen::VectorXf> by_chunk;
  float stddev = 1;  // Of the main return's advantages, before normalisation.
};

// The weighted sum of the standardised GAE of the main and auxiliary returns. It is standardised over all chunks,
// clipped, and centred again.
NormalisedAdvantages ComputeNormalisedAdvantages(const RecentBatchBuffer& batches,
                                                 const Hyperparameters& hyperparameters);

// The main return that the exploration noise of one step of the newest batch loses on average. For a quadratic action
// value, that is the covariance of the advantage with the action's log-probability.
double EstimateNoiseCost(const RecentBatchBuffer& batches, const Hyperparameters& hyperparameters);

}  // namespace okra
