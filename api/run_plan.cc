#include "api/run_plan.h"

#include <algorithm>
#include <cmath>

#include "common/base/error.h"
#include "common/codec/policy_codec.h"
#include "common/codec/policy_file.h"
#include "common/codec/status.h"
#include "environments/mujoco/interface_check.h"
#include "learner/algorithm/basis/kernel_options.h"
#include "learner/run/checkpoint_manager.h"

namespace okra {
namespace {

void SetPolicyStructure(int option_count, const std::string& kernel, int centre_count, v1::Settings& settings) {
  settings.set_options(option_count);
  settings.set_kernel(kernel);
  settings.set_centres(centre_count);
}

std::vector<std::string> ListResumeNotes(const v1::Checkpoint& checkpoint, const RunRequest& request,
                                         const RunPlan& plan) {
  const v1::Settings& explicit_settings = plan.settings.explicit_values;
  std::vector<std::string> notes;
  if (request.init_from) notes.emplace_back("--init-from is ignored, because the run resumes from its checkpoint");
  const int64_t total_steps = checkpoint.status().total_steps();
  const int64_t requested_steps = std::max(explicit_settings.steps(), checkpoint.status().steps());
  if (explicit_settings.has_steps() && requested_steps != total_steps) {
    notes.push_back(request.settings.has_steps()
                        ? absl::StrCat("total_steps changes from ", total_steps, " to ", requested_steps)
                        : absl::StrCat("total_steps stays ", total_steps, ", although the task has steps: ",
                                       explicit_settings.steps(), "; --steps changes it"));
  }
  if (checkpoint.has_max_seconds() && !std::isfinite(request.learner.max_seconds)) {
    notes.push_back(
        absl::StrCat("the last start had --max-time ", checkpoint.max_seconds(), "s; ",
                     std::isfinite(plan.learner.max_seconds) ? "it remains the only budget" : "this one has none"));
  }
  if (checkpoint.has_target_return() && !request.learner.target_return) {
    notes.push_back(
        absl::StrCat("the last start had --target-return ", checkpoint.target_return(), "; this one has none"));
  }
  return notes;
}

}  // namespace

RunPlan PlanRun(const RunRequest& request) {
  const std::filesystem::path& directory = request.learner.output_directory;
  const std::optional<v1::Checkpoint> checkpoint = directory.empty() ? std::nullopt : ReadNewestCheckpoint(directory);
  const bool resumes_format_1 = checkpoint && checkpoint->identity().task().compatibility() == 1;
  RunPlan plan{.task = LoadTask(request.task, resumes_format_1 ? std::optional(1) : std::nullopt),
               .settings = {},
               .learner = request.learner,
               .resume_notes = {}};

  SettingsSources sources{.task = plan.task.bundle.task().settings(), .user = request.settings};
  // Format 1 had other defaults, and its built-in tasks had settings.
  if (resumes_format_1) sources.defaults = checkpoint->identity().settings();
  if (checkpoint) {
    sources.inherited.set_steps(checkpoint->status().total_steps());
  } else if (std::isfinite(request.learner.max_seconds)) {
    sources.defaults.set_steps(kUnlimitedSteps);
  }
  if (request.init_from && checkpoint) {
    const v1::Settings& stored = checkpoint->identity().settings();
    SetPolicyStructure(stored.options(), stored.kernel(), stored.centres(), sources.inherited);
  } else if (request.init_from) {
    const v1::StoredPolicy stored = ReadPolicyFile(*request.init_from);
    const Policy& initial = plan.learner.initial_policy.emplace(DecodePolicy(stored.policy()));
    SetPolicyStructure(static_cast<int>(initial.layout.option_count), FormatKernelName(*initial.dictionary),
                       std::max(sources.task.centres(), static_cast<int>(initial.dictionary->centres().rows())),
                       sources.inherited);
    WarnOfInterfaceMismatch(stored.task(), plan.task.bundle);
  }
  plan.settings = ResolveSettings(sources, plan.task.spec);
  if (checkpoint && checkpoint->has_max_seconds() && plan.settings.values.steps() >= kUnlimitedSteps &&
      !std::isfinite(plan.learner.max_seconds)) {
    plan.learner.max_seconds = checkpoint->max_seconds();
  }
  if (checkpoint) plan.resume_notes = ListResumeNotes(*checkpoint, request, plan);
  return plan;
}

}  // namespace okra
