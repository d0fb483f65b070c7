// bench_scaling
//
// Measures how the learner's cost scales with the centre count, observation dimension, option count and batch size.
// The baseline is the defaults, with HalfCheetah's dimensions and a batch size of 2,048. Each case runs updates and
// encodes broadcasts on random data, on one thread, in a subprocess. Prints CSV: microseconds per step and peak
// resident memory.
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <format>
#include <iostream>
#include <random>
#include <string>

#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/subprocess.h"
#include "common/codec/delta_codec.h"
#include "learner/training/agent_factory.h"
#include "learner/training/settings_resolver.h"

namespace okra {
namespace {

constexpr Index kActionDim = 6;
constexpr int64_t kStepCount = 1 << 17;

// Segments of 256 steps at random states. The reward is highest where action 0 is half of observation 0.
Trajectory MakeRandomBatch(const v1::Settings& settings, const Policy& policy, Rng& rng) {
  Trajectory batch;
  batch.observation_dim = policy.dictionary->observation_dim();
  batch.action_dim = kActionDim;
  std::uniform_real_distribution<float> uniform(-1, 1);
  const auto sample_uniform = [&](Index size) -> RowVector {
    return RowVector::NullaryExpr(size, [&] { return uniform(rng); });
  };
  for (int step = 0; step < settings.batch(); ++step) {
    const RowVector state = sample_uniform(batch.observation_dim);
    const RowVector action = 0.5F * sample_uniform(kActionDim);
    batch.AddStep(step % 256 == 0 ? StepType::kFirst : StepType::kMid, step % settings.options(), state, action, 0,
                  -std::abs(action[0] - 0.5F * state[0]));
    if (step % 256 == 255) batch.AddFinalObservation(StepType::kTruncated, sample_uniform(batch.observation_dim));
  }
  return batch;
}

void RunCase(int centre_count, int observation_dim, int option_count, int batch_size) {
  SettingsSources sources;
  sources.user.set_centres(centre_count);
  sources.user.set_options(option_count);
  sources.user.set_batch(batch_size);
  EnvironmentSpec spec;
  spec.observation_names.resize(observation_dim);
  spec.action_names.resize(kActionDim);
  spec.max_episode_steps = 1000;
  const v1::Settings settings = ResolveSettings(sources, spec).values;
  Rng rng = MakeRng(0, RngStream::kExploration);
  OptionCritic agent = MakeAgent(settings, spec);
  Policy broadcast_policy = agent.policy();
  std::chrono::duration<double, std::micro> elapsed{};
  while (agent.step_count() < kStepCount) {
    const Trajectory batch = MakeRandomBatch(settings, agent.policy(), rng);
    const auto start = std::chrono::steady_clock::now();
    agent.Update(batch);
    broadcast_policy =
        EncodeDelta(broadcast_policy, agent.policy(), batch.observation_matrix().topRows(256), settings.broadcast_kl())
            .decoded;
    elapsed += std::chrono::steady_clock::now() - start;
  }
  std::cout << std::format("{},{},{},{},{:.2f},", centre_count, observation_dim, option_count, batch_size,
                           elapsed.count() / kStepCount);
}

void MeasureCase(int centre_count, int observation_dim, int option_count, int batch_size) {
  std::cout.flush();
  const Subprocess::ExitStatus status =
      Subprocess({GetExecutablePath(), absl::StrCat(centre_count), absl::StrCat(observation_dim),
                  absl::StrCat(option_count), absl::StrCat(batch_size)})
          .Wait();
  if (status.code != 0) throw Error("a benchmark subprocess exited with code ", status.code, "; expected 0");
  std::cout << std::format("{:.0f}\n", status.peak_rss_megabytes);
}

void MeasureAllCases() {
  std::cout << "centres,observations,options,batch,microseconds_per_step,peak_megabytes\n";
  for (const int centre_count : {512, 1024, 2048, 5120}) MeasureCase(centre_count, 17, 2, 2048);
  for (const int observation_dim : {11, 105, 348}) MeasureCase(512, observation_dim, 2, 2048);
  for (const int option_count : {1, 4, 8}) MeasureCase(512, 17, option_count, 2048);
  for (const int batch_size : {512, 8192, 32768}) MeasureCase(512, 17, 2, batch_size);
}

}  // namespace
}  // namespace okra

int main(int argc, char** argv) try {
  if (argc == 5) {
    okra::RunCase(std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4]));
  } else {
    okra::MeasureAllCases();
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
