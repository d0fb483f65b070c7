// `okra train` and `okra learner`.
#include <csignal>
#include <iostream>

#include "api/training_run.h"
#include "cli/evaluation_view.h"
#include "cli/progress.h"
#include "cli/run_commands.h"
#include "cli/startup.h"
#include "cli/tool_commands.h"
#include "common/base/error.h"
#include "common/base/files.h"
#include "common/base/strings.h"
#include "common/codec/policy_file.h"
#include "common/codec/status.h"
#include "common/config/yaml.h"

namespace okra {
namespace {

// In increasing order of precedence: --config, --set, then --steps and --seed.
v1::Settings ParseSettingArguments(const TrainArguments& arguments) {
  v1::Settings settings;
  if (arguments.config_file) MergeYamlFile(*arguments.config_file, settings);
  for (const std::string& assignment : arguments.assignments) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw Error("--set needs KEY=VALUE, not '", assignment, "'");
    SetField(assignment.substr(0, equals), assignment.substr(equals + 1), settings);
  }
  if (arguments.steps) SetField("steps", *arguments.steps, settings);
  if (arguments.seed) SetField("seed", *arguments.seed, settings);
  return settings;
}

void PrintRunStart(const TrainingRun& run, const std::vector<std::string>& resume_notes, int local_actor_count) {
  const Learner& learner = run.learner();
  const v1::Status status = learner.GetStatus();
  if (const std::optional<int> port = run.metrics_port()) LogToStderr(absl::StrCat("serving metrics on port ", *port));
  if (status.restarts() > 0) {
    LogToStderr(
        absl::StrCat("resuming after ", status.steps(), " steps",
                     status.total_steps() < kUnlimitedSteps ? absl::StrCat(", of ", status.total_steps()) : ""));
  }
  for (const std::string& note : resume_notes) LogToStderr(note);
  if (local_actor_count == 0) {
    LogToStderr(absl::StrCat("listening on ", learner.address(), "; actors join with ", learner.join_file().string()));
  } else {
    LogToStderr(absl::StrCat("training ", status.task(), " with ", local_actor_count,
                             local_actor_count == 1 ? " actor" : " actors", " in ", learner.run_directory().string()));
  }
}

void PrintFinalEvaluation(const TrainingRun& run) {
  const int episode_count = LimitEvaluationEpisodeCount(kDefaultEpisodeCount, run.spec());
  if (episode_count > 0) {
    std::cout << FormatEvaluation(run.EvaluateLatestPolicy(episode_count));
  } else {
    LogToStderr(absl::StrCat("the final evaluation is skipped, because an episode may have ",
                             run.spec().max_episode_steps, " steps; `okra eval` runs it"));
  }
}

// Returns the exit code.
int PrintRunResult(const TrainingRun& run, bool evaluate) {
  const v1::Status status = run.learner().GetStatus();
  const std::filesystem::path directory = run.learner().run_directory();
  const bool has_finished = status.state() == state::kFinished;
  if (!has_finished) {
    LogToStderr(absl::StrCat("interrupted after ", status.steps(), " steps; the same command with --out ",
                             directory.string(), " resumes"));
  } else if (status.reason() != "steps") {
    LogToStderr(absl::StrCat("finished after ", status.steps(), " steps, by ", status.reason()));
  }
  if (has_finished && evaluate) PrintFinalEvaluation(run);
  std::cout << "policy: " << EscapeControlCharacters((directory / kLatestPolicyFileName).string()) << '\n';
  return has_finished ? 0 : 128 + GetStopSignal();
}

}  // namespace

int RunTrainCommand(const TrainArguments& arguments, int local_actor_count) {
  RunRequest request = arguments.request;
  request.settings = ParseSettingArguments(arguments);
  RunPlan plan = PlanRun(request);
  const std::vector<std::string> resume_notes = plan.resume_notes;
  CatchStopSignals();
  std::signal(SIGPIPE, SIG_IGN);  // The run must survive the exit of a process that reads its output.
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails with an error that can be reported.
  TrainingRun run(std::move(plan), {.local_actor_count = local_actor_count,
                                    .okra_executable = GetExecutablePath(),
                                    .metrics_address = arguments.metrics_address});
  PrintRunStart(run, resume_notes, local_actor_count);
  {
    ProgressDisplay progress;
    run.Train([&] {
      if (run.learner().GetStopReason() || progress.IsDue()) progress.Show(run.learner().GetStatus());
      return GetStopSignal() == 0;
    });
  }
  ExitOnStopSignals();
  return PrintRunResult(run, /*evaluate=*/local_actor_count > 0);
}

}  // namespace okra
