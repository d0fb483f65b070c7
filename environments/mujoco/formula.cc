#include "environments/mujoco/formula.h"

#include <muParser.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "common/base/error.h"
#include "common/base/strings.h"
#include "environments/mujoco/tolerance.h"

namespace okra {
namespace {

auto AsVector(ConstSpan values) { return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values)); }

double Clip(double value, double low, double high) { return std::min(std::max(value, low), high); }

double Log1p(double value) { return std::log1p(value); }

// `is_validating` points to a bool. Invalid arguments throw Error if it is true, and otherwise give NaN.
template <Sigmoid sigmoid>
double CallTolerance(void* is_validating, const double* arguments, int argument_count) {
  const ConstSpan argument_span(arguments, argument_count);
  const std::string error = FindToleranceError(sigmoid, argument_span);
  if (error.empty()) return ComputeTolerance(sigmoid, argument_span);
  if (*static_cast<const bool*>(is_validating)) throw Error("tolerance: ", error);
  return std::numeric_limits<double>::quiet_NaN();
}

void DefineToleranceFunctions(mu::Parser& parser, bool* is_validating) {
  for (const auto& [name, callback] : {std::pair{"tolerance", &CallTolerance<Sigmoid::kGaussian>},
                                       {"tolerance_hyperbolic", &CallTolerance<Sigmoid::kHyperbolic>},
                                       {"tolerance_long_tail", &CallTolerance<Sigmoid::kLongTail>},
                                       {"tolerance_reciprocal", &CallTolerance<Sigmoid::kReciprocal>},
                                       {"tolerance_tanh_squared", &CallTolerance<Sigmoid::kTanhSquared>},
                                       {"tolerance_cosine", &CallTolerance<Sigmoid::kCosine>},
                                       {"tolerance_linear", &CallTolerance<Sigmoid::kLinear>},
                                       {"tolerance_quadratic", &CallTolerance<Sigmoid::kQuadratic>}}) {
    parser.DefineFunUserData(name, callback, is_validating);
  }
}

// muparser would parse "x = 1" as an assignment, and its rnd() does not use okra's seed.
void RejectSideEffects(const std::string& text) {
  const std::string stripped = absl::StrReplaceAll(text, {{"==", ""}, {"<=", ""}, {">=", ""}, {"!=", ""}, {" ", ""}});
  if (stripped.contains('=')) throw Error("assignment is not allowed in a formula; for a comparison, write ==");
  if (stripped.starts_with("rnd(") || stripped.contains("rnd()"))
    throw Error("rnd() is not allowed in a formula; use a goal for random values");
}

// Muparser would report only a misplaced parenthesis.
void RejectUnknownFunction(const mu::Parser& parser, const mu::ParserError& error, const std::string& text) {
  const size_t parenthesis_index = text.rfind('(', error.GetPos());
  if (error.GetCode() != mu::ecUNEXPECTED_PARENS || error.GetToken() != "(" || parenthesis_index == std::string::npos)
    return;
  const size_t name_start = text.substr(0, parenthesis_index).find_last_not_of(parser.ValidNameChars()) + 1;
  const std::string name = text.substr(name_start, parenthesis_index - name_start);
  if (name.empty()) return;
  if (name == "norm" || name == "squares") throw Error("write x.", name, ", not ", name, "(x)");
  const auto names = std::views::keys(parser.GetFunDef());
  throw Error("unknown function '", name, "'", FormatSuggestion(name, {names.begin(), names.end()}));
}

}  // namespace

Formula::Formula(const std::string& text, const SymbolTable& symbols) : parser_(std::make_unique<mu::Parser>()) {
  if (std::cmp_greater_equal(text.size(), mu::MaxLenExpression)) {
    throw Error("the formula has ", text.size(), " characters; expected at most ", mu::MaxLenExpression - 1);
  }
  RejectSideEffects(text);
  try {
    parser_->EnableOptimizer(false);  // Its constant folding truncates the operands of && and || to integers.
    parser_->DefineNameChars((std::string(parser_->ValidNameChars()) + "[].").c_str());
    parser_->DefineConst("pi", std::numbers::pi);
    parser_->DefineFun("clip", Clip);
    parser_->DefineFun("log1p", Log1p);
    DefineToleranceFunctions(*parser_, &is_validating_);
    // A goal or quantity that is named "inf" takes precedence.
    if (!symbols.values_by_name.contains("inf")) parser_->DefineConst("inf", std::numeric_limits<double>::infinity());
    parser_->SetExpr(text);
    const mu::varmap_type used_variables = parser_->GetUsedVar();
    if (text.contains("tolerance")) {
      // With NaN for every variable, only the constant arguments can fail validation.
      double unknown_value = std::numeric_limits<double>::quiet_NaN();
      for (const std::string& name : std::views::keys(used_variables)) parser_->DefineVar(name, &unknown_value);
      is_validating_ = true;
      Evaluate();
      is_validating_ = false;
    }
    for (const std::string& name : std::views::keys(used_variables)) {
      parser_->DefineVar(name, const_cast<double*>(ResolveVariable(name, symbols)));
    }
    Evaluate();
  } catch (const mu::ParserError& error) {
    RejectUnknownFunction(*parser_, error, text);
    throw Error("in the formula '", text.substr(0, 200), "': ", error.GetMsg());
  }
}

Formula::~Formula() = default;

const double* Formula::ResolveVariable(const std::string& variable, const SymbolTable& symbols) {
  const std::string name = variable.substr(0, variable.find_first_of(".["));
  const ConstSpan values = symbols.Lookup(name);
  std::string_view suffix = std::string_view(variable).substr(name.size());
  if (suffix.empty() && values.size() == 1) return values.data();
  const auto add_reduction = [&](double (*reduce)(ConstSpan)) {
    return &reductions_.emplace_back(values, reduce).result;
  };
  if (suffix == ".sum") return add_reduction([](ConstSpan elements) { return AsVector(elements).sum(); });
  if (suffix == ".squares") return add_reduction([](ConstSpan elements) { return AsVector(elements).squaredNorm(); });
  if (suffix == ".norm") return add_reduction([](ConstSpan elements) { return AsVector(elements).norm(); });
  if (suffix == ".min") return add_reduction([](ConstSpan elements) { return AsVector(elements).minCoeff(); });
  if (suffix == ".max") return add_reduction([](ConstSpan elements) { return AsVector(elements).maxCoeff(); });
  size_t index = 0;
  if (absl::ConsumePrefix(&suffix, "[") && absl::ConsumeSuffix(&suffix, "]") && absl::SimpleAtoi(suffix, &index) &&
      index < values.size()) {
    return &values[index];
  }
  throw Error("'", variable, "' is not a scalar; write ", name, "[0] to ", name, "[", values.size() - 1, "], or ", name,
              " with .sum, .squares, .norm, .min or .max");
}

ConstSpan Formula::Evaluate() {
  for (Reduction& reduction : reductions_) reduction.result = reduction.reduce(reduction.values);
  int result_count = 0;
  const double* results = parser_->Eval(result_count);
  return {results, results + result_count};
}

}  // namespace okra
