#pragma once

#include <deque>
#include <memory>
#include <string>

#include "environments/mujoco/symbol_table.h"

namespace mu {
class Parser;
}

namespace okra {

// Comma-separated expressions over the names of a SymbolTable, compiled once. docs/tasks.md describes the syntax.
class Formula {
 public:
  // Throws Error.
  Formula(const std::string& text, const SymbolTable& symbols);
  ~Formula();
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;

  // Returns one value per expression. The span is valid until the next call.
  ConstSpan Evaluate();

 private:
  struct Reduction {
    ConstSpan values;
    double (*reduce)(ConstSpan);
    double result = 0;
  };

  const double* ResolveVariable(const std::string& variable, const SymbolTable& symbols);

  bool is_validating_ = false;  // The parser's callbacks read it.
  std::unique_ptr<mu::Parser> parser_;
  std::deque<Reduction> reductions_;
};

}  // namespace okra
