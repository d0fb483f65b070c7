// `okra tasks`, `okra init` and `okra check`.
#include <format>
#include <iostream>

#include "api/task_operations.h"
#include "cli/tool_commands.h"
#include "common/base/strings.h"
#include "environments/mujoco/task_file.h"
#include "environments/mujoco/task_loader.h"
#include "learner/training/settings_resolver.h"

namespace okra {
namespace {

void PrintMujocoWarnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) LogToStderr("MuJoCo warning: " + warning);
}

void PrintEpisodeCounts(std::string_view label, const RolloutStatistics& statistics, const EnvironmentSpec& spec) {
  std::cout << std::format("{:<12}{} steps; {} episodes ended, {} by a termination", label, statistics.step_count,
                           statistics.episode_count, statistics.terminated_count);
  std::cout << (spec.reports_success ? std::format(" and {} in success\n", statistics.success_count) : "\n");
  for (const auto& [reason, count] : statistics.instability_counts) {
    std::cout << std::format("  unstable  {} times: {}\n", count, EscapeControlCharacters(reason));
  }
}

void PrintRewardTerms(const RolloutStatistics& zero_action, const RolloutStatistics& random_action,
                      const v1::Task& task) {
  std::cout << std::format("\n{:>12}{:>12}{:>12}  {}\n", "STILL", "NOISY", "DEVIATION", "REWARD A STEP");
  for (int i = 0; i < task.rewards_size(); ++i) {
    std::cout << std::format("{:>12.4g}{:>12.4g}{:>12.4g}  {}{}\n", zero_action.reward_term_means[i],
                             random_action.reward_term_means[i], random_action.reward_term_stddevs[i],
                             EscapeControlCharacters(task.rewards(i).name()),
                             task.rewards(i).weight() == 0 ? " (only reported)" : "");
  }
}

}  // namespace

void RunTasksCommand() {
  constexpr std::string_view kRowFormat = "{:<28} {:>12} {:>8}  {}\n";
  std::cout << std::format(kRowFormat, "TASK", "OBSERVATIONS", "ACTIONS", "DESCRIPTION");
  for (const std::string& name : ListBuiltInTasks()) {
    const LoadedTask task = LoadTask(name);
    std::cout << std::format(kRowFormat, EscapeControlCharacters(name), task.spec.observation_dim(),
                             task.spec.action_dim(), EscapeControlCharacters(task.bundle.task().description()));
  }
}

void RunInitCommand(const std::filesystem::path& model, const std::filesystem::path& output) {
  PrintMujocoWarnings(WriteTaskTemplate(model, output));
  std::cout << "wrote " << EscapeControlCharacters(output.string())
            << "; edit its rewards, then try 'okra check' on it\n";
}

void RunCheckCommand(const std::string& task_name) {
  constexpr size_t kMaxListedNames = 8;
  const LoadedTask task = LoadTask(task_name);
  PrintMujocoWarnings(task.warnings);
  const EnvironmentSpec& spec = task.spec;
  const EnvironmentFactory factory = MakeMujocoEnvironmentFactory(task);
  const RolloutStatistics zero_action = RunRandomPolicy(factory, 0);
  const RolloutStatistics random_action = RunRandomPolicy(factory, GetInitialSigma(task.bundle.task().settings()));
  const double steps_per_second = static_cast<double>(random_action.step_count) / random_action.seconds;
  std::cout << std::format("{:<12}{} observations, {} actions at {:.4g} Hz, episodes of up to {:.4g} s\n", "sizes",
                           spec.observation_dim(), spec.action_dim(), 1 / spec.control_period,
                           spec.control_period * spec.max_episode_steps);
  std::cout << std::format("{:<12}{:.0f} steps a second on one core, {:.3g} times real time\n", "speed",
                           steps_per_second, steps_per_second * spec.control_period);
  PrintEpisodeCounts("still", zero_action, spec);
  PrintEpisodeCounts("noisy", random_action, spec);
  PrintRewardTerms(zero_action, random_action, task.bundle.task());
  if (!random_action.constant_observations.empty()) {
    std::cout << "\nObservations that never changed: "
              << EscapeControlCharacters(JoinTruncated(random_action.constant_observations, kMaxListedNames)) << '\n';
  }
  for (const RolloutStatistics* statistics : {&zero_action, &random_action}) {
    if (statistics->instability_counts.empty()) continue;
    throw Error("the task is unstable: ", statistics->instability_counts.begin()->first);
  }
}

}  // namespace okra
