#pragma once

#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/base/subprocess.h"
#include "tests/support/fixtures.h"

namespace okra {

// Runs a Python script of this directory, and reads the float64 values that it writes sequentially.
class OracleRecording {
 public:
  // The script receives `arguments`, followed by the path of its output file.
  OracleRecording(const std::string& script, const std::vector<std::string>& arguments) {
    const TemporaryDirectory temporary;
    std::vector<std::string> command{"/usr/bin/env", OKRA_ORACLE_PYTHON, "-B",
                                     OKRA_TEST_DIRECTORY "/environments/mujoco/" + script};
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.push_back(temporary / "out");
    Subprocess oracle(command);
    if (oracle.Wait().code != 0) throw Error("the oracle failed; it needs the packages of tests/environment.yml");
    const std::string bytes = ReadFileContents(temporary / "out");
    values_.resize(bytes.size() / sizeof(double));
    std::memcpy(values_.data(), bytes.data(), bytes.size());
  }

  std::span<const double> ReadSpan(Index count) {
    if (offset_ + count > values_.size())
      throw Error("the recording has ", values_.size(), " values; expected at least ", offset_ + count);
    return {&values_[std::exchange(offset_, offset_ + count)], static_cast<size_t>(count)};
  }
  double ReadScalar() { return ReadSpan(1)[0]; }
  RowVectorD ReadVector(Index count) { return Eigen::Map<const RowVectorD>(ReadSpan(count).data(), count); }
  [[nodiscard]] bool at_end() const { return offset_ == values_.size(); }

 private:
  std::vector<double> values_;
  size_t offset_ = 0;
};

}  // namespace okra
