#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "api/run_plan.h"
#include "learner/metrics/prometheus_exporter.h"
#include "learner/run/learner.h"

namespace okra {

struct TrainingRunOptions {
  // With local actors, the learner's thread count is chosen to suit them.
  int local_actor_count = 0;
  std::filesystem::path okra_executable;  // For local actors.
  std::string metrics_address;            // [HOST:]PORT for Prometheus, or empty.
};

// One for each available core, up to the number that one learner can serve on most tasks.
int GetDefaultLocalActorCount();

// A learner with its local actors and its metrics endpoint.
class TrainingRun {
 public:
  // Starts or resumes the run. Throws Error, as Learner does.
  TrainingRun(RunPlan plan, TrainingRunOptions options);

  // Trains until the run finishes or `should_continue` returns false, and saves the run in either case. The callback is
  // called at least every 100 ms between updates, and must stay false once it is. Throws Error if training fails or all
  // local actors exit.
  void Train(absl::FunctionRef<bool()> should_continue);

  // Evaluates the latest policy as `okra eval` does.
  [[nodiscard]] v1::Evaluation EvaluateLatestPolicy(int episode_count) const;

  [[nodiscard]] const EnvironmentSpec& spec() const { return environment_.spec; }
  [[nodiscard]] const Learner& learner() const { return *learner_; }
  [[nodiscard]] std::optional<int> metrics_port() const;

 private:
  TrainingRunOptions options_;
  EnvironmentFactory environment_;
  // The exporter calls the learner, so it is destroyed first. It is also created first, so that a port conflict is
  // reported before the learner writes any file.
  std::unique_ptr<Learner> learner_;
  std::unique_ptr<PrometheusExporter> exporter_;
};

// Writes the credentials and join files of a learner that will listen on `advertised_address`. Throws Error.
void WriteCredentials(const std::string& advertised_address, const std::filesystem::path& output_directory);

}  // namespace okra
