#include "bench/bare_physics.h"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <future>
#include <map>

#include "absl/time/clock.h"
#include "common/base/error.h"
#include "common/base/rng.h"
#include "common/rpc/protocol.h"
#include "environments/mujoco/mujoco_environment.h"

namespace okra {

BarePhysics::BarePhysics(const LoadedTask& task, const v1::Settings& settings,
                         const std::vector<QueuedExperience>& messages)
    : model_(task.model), timesteps_per_action_(task.bundle.task().frame_skip() * task.bundle.task().action_repeat()) {
  // This mirrors RolloutWorker, whose environments run in round-robin order and sample start states from one RNG.
  struct ActorState {
    Rng reset_rng;
    std::vector<size_t> current_episode_indices;
    size_t message_count = 0;
  };
  std::map<int64_t, ActorState> actors;
  MujocoEnvironment environment(task.bundle.task(), model_);
  const mjData& data = environment.data();
  for (const QueuedExperience& message : messages) {
    const ActorState initial_state{
        .reset_rng = MakeRng(settings.seed(), RngStream::kReset, ComputeRngStreamId(0, message.actor_id, 0)),
        .current_episode_indices = std::vector<size_t>(settings.environments())};
    ActorState& actor = actors.try_emplace(message.actor_id, initial_state).first->second;
    size_t& episode_index = actor.current_episode_indices[actor.message_count++ % actor.current_episode_indices.size()];
    const Trajectory& trajectory = message.experience.trajectory;
    for (Index row = 0; row < trajectory.row_count(); ++row) {
      if (trajectory.step_type[row] == StepType::kFirst) {
        environment.Reset(actor.reset_rng);
        episode_index = episodes_.size();
        EpisodeRecording& episode = episodes_.emplace_back();
        episode.qpos.assign(data.qpos, data.qpos + model_->nq);
        episode.qvel.assign(data.qvel, data.qvel + model_->nv);
      }
      EpisodeRecording& episode = episodes_.at(episode_index);
      if (IsSegmentEnd(trajectory.step_type[row])) {
        episode.last_observation = trajectory.observation_matrix().row(row);
      } else {
        environment.SetAction(trajectory.action_matrix().row(row));
        episode.controls.insert(episode.controls.end(), data.ctrl, data.ctrl + model_->nu);
      }
    }
  }
}

BarePhysics::ReplayCost BarePhysics::Replay(int thread_count) const {
  std::atomic<size_t> next_index = 0;
  const auto replay_episodes = [&] {
    const mjModel* model = model_.get();
    const UniqueData data = MakeData(*model);
    for (size_t index = next_index++; index < episodes_.size(); index = next_index++) {
      const EpisodeRecording& episode = episodes_[index];
      mj_resetData(model, data.get());
      std::ranges::copy(episode.qpos, data->qpos);
      std::ranges::copy(episode.qvel, data->qvel);
      for (size_t offset = 0; offset < episode.controls.size(); offset += model->nu) {
        std::copy_n(&episode.controls[offset], model->nu, data->ctrl);
        for (int i = 0; i < timesteps_per_action_; ++i) mj_step(model, data.get());
      }
      // The benchmarked tasks observe the last joint's position unscaled.
      if (!(episode.last_observation.array() == static_cast<float>(data->qpos[model->nq - 1])).any()) {
        throw Error("the replay of episode ", index, " ended in a different state from the training episode");
      }
    }
  };
  const absl::Time start = absl::Now();
  const std::clock_t cpu_start = std::clock();
  std::vector<std::future<void>> workers(thread_count);
  for (auto& worker : workers) worker = std::async(std::launch::async, replay_episodes);
  for (auto& worker : workers) worker.get();
  ReplayCost cost{.seconds = absl::ToDoubleSeconds(absl::Now() - start),
                  .cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
  for (const EpisodeRecording& episode : episodes_) cost.step_count += std::ssize(episode.controls) / model_->nu;
  return cost;
}

}  // namespace okra
