#include "learner/algorithm/basis/kernel_options.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/error.h"
#include "common/base/strings.h"

namespace okra {
namespace {

std::set<std::string> SplitKernelTerms(const std::string& name) {
  const std::vector<std::string> valid_terms{"gaussian", "matern", "linear", "fourier"};
  std::set<std::string> terms;
  for (const std::string_view text : absl::StrSplit(name, '+')) {
    const std::string term = absl::AsciiStrToLower(absl::StrReplaceAll(absl::StripAsciiWhitespace(text), {{"é", "e"}}));
    if (!std::ranges::contains(valid_terms, term)) {
      throw Error("unknown kernel '", term, "'", FormatSuggestion(term, valid_terms));
    }
    if (!terms.insert(term).second) throw Error("kernel '", name, "' has ", term, " twice; expected each term once");
  }
  return terms;
}

}  // namespace

KernelOptions ParseKernelOptions(const std::string& name) {
  const std::set<std::string> terms = SplitKernelTerms(name);
  KernelOptions options{.has_linear_term = terms.contains("linear")};
  if (terms.contains("fourier")) {
    if (terms.contains("gaussian") || terms.contains("matern")) {
      throw Error("kernel '", name, "' is invalid: Fourier features replace the centres; expected fourier or ",
                  "fourier+linear");
    }
    options.type = KernelType::kFourier;
  } else if (terms.contains("matern")) {
    options.type = terms.contains("gaussian") ? KernelType::kGaussianAndMatern : KernelType::kMatern;
  } else {
    options.has_centres = terms.contains("gaussian");
  }
  return options;
}

std::string FormatKernelName(const KernelOptions& options) {
  constexpr std::array kNames{"gaussian", "matern", "gaussian+matern", "fourier"};
  if (!options.has_centres) return "linear";
  return absl::StrCat(kNames.at(std::to_underlying(options.type)), options.has_linear_term ? "+linear" : "");
}

std::string FormatKernelName(const Dictionary& dictionary) {
  const Dictionary::KernelParameters& kernel = dictionary.kernel();
  // Before its first update, a dictionary of any kernel has neither centres nor length scales.
  const bool is_initial = kernel.inverse_length_scale.isZero(0);
  return FormatKernelName(KernelOptions{.type = kernel.type,
                                        .has_centres = dictionary.centres().rows() > 0 || is_initial,
                                        .has_linear_term = kernel.linear_scale > 0});
}

}  // namespace okra
