#include "environments/mujoco/formula.h"

#include <cmath>
#include <numbers>

#include "tests/support/fixtures.h"

namespace okra {
namespace {

class FormulaTest : public testing::Test {
 protected:
  FormulaTest() {
    symbols.Define("v", v);
    symbols.Define("height_2", {&height, 1});
  }

  [[nodiscard]] double Evaluate(const std::string& text) const { return Formula(text, symbols).Evaluate()[0]; }

  std::array<double, 3> v{3, -4, 12};
  double height = 0.5;
  SymbolTable symbols;
};

TEST_F(FormulaTest, EvaluatesExpressions) {
  for (const auto& [text, expected] :
       std::vector<std::pair<std::string, double>>{{"-v[0]^2", -9},
                                                   {"v.norm + v.squares + v.sum", 13 + 169 + 11},
                                                   {"v.max - v.min", 16},
                                                   {"2*height_2-v[1]", 5},
                                                   {"exp(-v[0] / 1e1) + log(2)", std::exp(-0.3) + std::numbers::ln2},
                                                   {"clip(v[2], -1, .5) + min(v[0], v[1]) + abs(v[1])", 0.5},
                                                   {"height_2 <= 0.5 && v[0] != 2 ? pi : 0", std::numbers::pi},
                                                   {"(0.5 && 1) + (0.5 || 0) + (height_2 && 1)", 3},
                                                   {"v[0] == 4 || v[1] >= 0", 0}}) {
    EXPECT_DOUBLE_EQ(Evaluate(text), expected) << text;
  }
}

TEST_F(FormulaTest, ReadsCurrentVariableValues) {
  Formula formula("v.norm, 2 * height_2", symbols);
  v = {0, 6, 8};
  height = 4;
  EXPECT_THAT(formula.Evaluate(), testing::ElementsAre(10, 8));
}

TEST_F(FormulaTest, ToleranceHasOptionalArguments) {
  EXPECT_EQ(Evaluate("tolerance(3, 3, inf)"), 1);
  EXPECT_EQ(Evaluate("tolerance(2.9, 3, inf)"), 0);
  EXPECT_DOUBLE_EQ(Evaluate("tolerance(v[0], -inf, 1, 2)"), 0.1);
  EXPECT_DOUBLE_EQ(Evaluate("tolerance_linear(v[0], 4, 5, 2, 0.5)"), 0.75);
  EXPECT_DOUBLE_EQ(Evaluate("log1p(1e-20)"), 1e-20);
}

TEST_F(FormulaTest, ToleranceRejectsInvalidConstants) {
  EXPECT_ERROR(Formula("tolerance(v[0], 1)", symbols).Evaluate(), "got 2 arguments; expected (x, low, high");
  EXPECT_ERROR(Formula("tolerance(1, 2, 3, 4, 0.5, 6)", symbols).Evaluate(), "got 6 arguments");
  EXPECT_ERROR(Formula("tolerance(v.norm, 2, 1)", symbols).Evaluate(), "low is 2 and high is 1");
  EXPECT_ERROR(Formula("tolerance(v[0], 0, 1, -1)", symbols).Evaluate(), "margin is -1");
  EXPECT_ERROR(Formula("tolerance(v[0], 0, 1, 1, 0)", symbols).Evaluate(), "expected 0 < value_at_margin < 1");
  EXPECT_ERROR(Formula("tolerance_cosine(v[0], 0, 1, 1, 1)", symbols).Evaluate(), "expected 0 <= value_at_margin < 1");
  EXPECT_ERROR(Formula("tolerance_liner(v[0], 0, 1)", symbols).Evaluate(), "did you mean 'tolerance_linear'?");
}

TEST_F(FormulaTest, ToleranceIsNanWhileVariableArgumentsAreInvalid) {
  Formula formula("tolerance(1, 1, height_2)", symbols);
  EXPECT_TRUE(std::isnan(formula.Evaluate()[0]));
  height = 2;
  EXPECT_EQ(formula.Evaluate()[0], 1);
  EXPECT_TRUE(std::isnan(Evaluate("tolerance(sqrt(v[1]), 0, 1)")));
}

TEST_F(FormulaTest, QuantitiesMayBeNamedInfOrTolerance) {
  symbols.Define("inf", {&height, 1});
  symbols.Define("tolerance", {&height, 1});
  EXPECT_EQ(Evaluate("inf + tolerance"), 1);
}

TEST_F(FormulaTest, ErrorsIdentifyTheCause) {
  EXPECT_ERROR(Formula("hieght_2", symbols).Evaluate(), "did you mean 'height_2'?");
  EXPECT_ERROR(Formula("v", symbols).Evaluate(), "write v[0] to v[2]");
  EXPECT_ERROR(Formula("v[3]", symbols).Evaluate(), "write v[0] to v[2]");
  EXPECT_ERROR(Formula("v.length", symbols).Evaluate(), "with .sum");
  EXPECT_ERROR(Formula("height_2 = 1", symbols).Evaluate(), "write ==");
  EXPECT_ERROR(Formula("rnd ( )", symbols).Evaluate(), "rnd() is not allowed");
  EXPECT_ERROR(Formula("norm(v)", symbols).Evaluate(), "write x.norm");
  EXPECT_ERROR(Formula("1 + sqr(2)", symbols).Evaluate(), "did you mean 'sqrt'?");
  EXPECT_ERROR(Formula("(1 + 2", symbols).Evaluate(), "parenthesis");
  EXPECT_ERROR(Formula("", symbols).Evaluate(), "empty");
  EXPECT_ERROR(Formula(std::string(19999, '('), symbols).Evaluate(), "in the formula");
  EXPECT_ERROR(Formula("1" + std::string(19999, ' '), symbols).Evaluate(), "20000 characters; expected at most 19999");
}

}  // namespace
}  // namespace okra
