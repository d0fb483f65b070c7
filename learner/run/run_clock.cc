#include "learner/run/run_clock.h"

#include <algorithm>
#include <utility>

#include "common/base/clock.h"

namespace okra {

void RunClock::Advance(bool is_training) {
  // An interval that is this much longer than the thread's CPU time means that the process was suspended.
  constexpr double kMaxIdleSeconds = 2;
  const double time = GetMonotonicSeconds();
  const double cpu_seconds = GetThreadCpuSeconds();
  const double interval = time - std::exchange(last_time_, time);
  const double cpu_interval = std::max(0.0, cpu_seconds - std::exchange(last_cpu_seconds_, cpu_seconds));
  if (std::exchange(was_training_, is_training)) seconds_ += std::min(interval, cpu_interval + kMaxIdleSeconds);
}

}  // namespace okra
