#include "learner/algorithm/basis/dictionary_updater.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "learner/algorithm/buffer/state_sample_buffer.h"

namespace okra {
namespace {

// No function depends on an observation whose inverse length scale is 0. Its normaliser can therefore change at once,
// and its length scale sooner.
Dictionary::KernelParameters InterpolateKernelParameters(const Dictionary::KernelParameters& from,
                                                         const Dictionary::KernelParameters& to, float fraction) {
  const auto lerp = [&](const RowVector& a, const RowVector& b, float unused_fraction) -> RowVector {
    const auto fractions = (from.inverse_length_scale.array() == 0)
                               .select(unused_fraction, RowVector::Constant(a.size(), fraction).array());
    return (1 - fractions) * a.array() + fractions * b.array();
  };
  return {
      .mean = lerp(from.mean, to.mean, 1),
      .inverse_std = lerp(from.inverse_std.cwiseInverse(), to.inverse_std.cwiseInverse(), 1).cwiseInverse(),
      .inverse_length_scale = lerp(from.inverse_length_scale, to.inverse_length_scale, std::min(1.0F, 10 * fraction)),
      .linear_scale = to.linear_scale,
      .type = to.type};
}

}  // namespace

std::shared_ptr<const Dictionary> DictionaryUpdater::ProposeDictionary(
    const Dictionary& current, const Dictionary::KernelParameters& target_kernel, const ConstMatrixRef& states,
    Rng& rng) const {
  const Dictionary::KernelParameters kernel =
      InterpolateKernelParameters(current.kernel(), target_kernel, replacement_fraction_);
  const Index old_count = current.centres().rows();
  const Index new_count = std::min(max_centre_count_, states.rows());
  Dictionary::QuantisedCentres centres = current.centres();
  centres.conservativeResize(new_count, current.observation_dim());
  if (kernel.type == KernelType::kFourier) {
    std::normal_distribution<float> normal;
    for (int8_t& frequency : centres.bottomRows(new_count - old_count).reshaped()) {
      frequency = static_cast<int8_t>(std::lround(normal(rng) / Dictionary::kCentreQuantisationStep));
    }
    return std::make_shared<Dictionary>(kernel, std::move(centres));
  }

  // The centres' coordinates for an observation that was unused are arbitrary.
  for (Index i = 0; i < current.observation_dim(); ++i) {
    if (old_count == 0 || current.kernel().inverse_length_scale[i] > 0 || kernel.inverse_length_scale[i] == 0) continue;
    centres.col(i).head(old_count) = kernel.QuantiseCentres(SampleRowsStratified(states, old_count, rng)).col(i);
  }

  std::vector<Index> replaced(new_count);
  std::ranges::iota(replaced, 0);
  std::shuffle(replaced.begin(), replaced.begin() + old_count, rng);
  const int64_t retained_count = std::lround((1 - replacement_fraction_) * static_cast<float>(old_count));
  replaced.erase(replaced.begin(), replaced.begin() + retained_count);
  centres(replaced, Eigen::placeholders::all) =
      kernel.QuantiseCentres(SampleRowsStratified(states, std::ssize(replaced), rng));
  return std::make_shared<Dictionary>(kernel, std::move(centres));
}

void DictionaryUpdater::AdaptReplacementFraction(double error, double max_error) {
  // The error is about quadratic in the fraction.
  const double factor = std::clamp(std::sqrt(0.5 * max_error / (std::abs(error) + 1e-12)), 0.3, 2.0);
  replacement_fraction_ = std::clamp(replacement_fraction_ * static_cast<float>(factor), 0.01F, 1.0F);
}

}  // namespace okra
