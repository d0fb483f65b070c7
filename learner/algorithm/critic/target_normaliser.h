#pragma once

#include "common/math/matrix.h"

namespace okra {

// PopArt (van Hasselt et al. 2016) for one value function, which is mean + stddev * a network's output.
struct TargetNormaliser {
  // The map scale * output + offset under which the value function stays the same.
  struct OutputCorrection {
    float scale = 1, offset = 0;
  };

  // Moves the statistics towards those of `targets`, and then normalises them. Outliers are clipped.
  OutputCorrection UpdateAndNormalise(Eigen::VectorXf& targets);

  float mean = 0;
  float stddev = 0;  // It is 0 until a target has differed from the mean.
};

}  // namespace okra
