#pragma once

#include <cstddef>
#include <cstdint>

namespace okra {

// Increases whenever actors and learners of different releases become incompatible.
inline constexpr int kProtocolVersion = 8;

// The maximum number of rollout threads in one actor.
inline constexpr int kMaxThreadCount = 1024;

// The maximum size of Welcome.model, including its chunks.
inline constexpr size_t kMaxWelcomeModelBytes = size_t{512} << 20U;

// A different value for each thread of each actor in each start of a run.
inline uint64_t ComputeRngStreamId(uint64_t restart_count, uint64_t actor_id, int thread_index) {
  return ((restart_count << 32U) + actor_id) * kMaxThreadCount + thread_index;
}

}  // namespace okra
