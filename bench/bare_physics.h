#pragma once

#include <cstdint>
#include <vector>

#include "common/math/matrix.h"
#include "environments/mujoco/task_loader.h"
#include "learner/service/batch_scheduler.h"
#include "okra/v1/settings.pb.h"

namespace okra {

// Replays only the physics of a training run. It stores each of the run's episodes as a start state and controls.
class BarePhysics {
 public:
  struct ReplayCost {
    int64_t step_count = 0;
    double seconds = 0;
    double cpu_seconds = 0;
  };

  // `messages` must be all the experience of single-threaded actors, in order, with no dropped or unstable step.
  BarePhysics(const LoadedTask& task, const v1::Settings& settings, const std::vector<QueuedExperience>& messages);

  // Replays every episode through mj_step. Throws Error unless each ends in the same state as in training.
  [[nodiscard]] ReplayCost Replay(int thread_count) const;

 private:
  struct EpisodeRecording {
    std::vector<double> qpos, qvel, controls;
    RowVector last_observation;
  };

  SharedModel model_;
  int timesteps_per_action_;
  std::vector<EpisodeRecording> episodes_;
};

}  // namespace okra
