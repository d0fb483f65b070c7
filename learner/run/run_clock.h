#pragma once

#include <atomic>

namespace okra {

// A run's training time, summed over its restarts. `seconds` is thread-safe.
class RunClock {
 public:
  explicit RunClock(double seconds) : seconds_(seconds) {}

  // Adds the time since the last call, if that call had `is_training`. Call it at least once a second while idle.
  void Advance(bool is_training);

  // As of the last call to Advance.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  std::atomic<double> seconds_;
  bool was_training_ = false;
  double last_time_ = 0;
  double last_cpu_seconds_ = 0;
};

}  // namespace okra
