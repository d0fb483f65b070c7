#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/time/time.h"
#include "actor/actor.h"
#include "api/mujoco_adapter.h"
#include "api/training_run.h"
#include "cli/run_commands.h"
#include "cli/startup.h"
#include "cli/tool_arguments.h"
#include "common/base/error.h"
#include "common/base/strings.h"
#include "common/base/system_info.h"
#include "common/base/version.h"
#include "common/rpc/protocol.h"

namespace okra {
namespace {

constexpr int kUsageErrorExitCode = 2;
// The minimum numbers of free file descriptors. gRPC aborts if it cannot open the descriptors that it needs.
constexpr int kMinClientDescriptors = 9, kMinLearnerDescriptors = 17;
constexpr int kMaxDefaultLearnerThreadCount = 8;  // A default batch has too few chunks to use more threads.

CLI::Option* AddDurationOption(CLI::App& command, const std::string& name, double& seconds, const std::string& help) {
  const auto parse_duration = [name, &seconds](const std::string& text) {
    absl::Duration duration;
    if (!(absl::ParseDuration(text, &duration) || absl::ParseDuration(text + "s", &duration)) ||
        duration < absl::ZeroDuration()) {
      throw CLI::ValidationError(
          name, "'" + text + "' is not a time; expected a non-negative duration such as 90s, 15m or 1h30m");
    }
    seconds = absl::ToDoubleSeconds(duration);
  };
  return command.add_option_function<std::string>(name, parse_duration, help)->type_name("TIME");
}

void AddTrainOptions(CLI::App& command, TrainArguments& options) {
  command.add_option("TASK", options.request.task, "A name from 'okra tasks', or a task file (.yaml)")
      ->required()
      ->type_name("");
  command.add_option("--steps", options.steps, "Steps to train for, such as 1000000, 1e6 or 1M")->type_name("N");
  command.add_option("--seed", options.seed, "The seed of all random streams")->type_name("S");
  command
      .add_option("--out", options.request.learner.output_directory,
                  "A new directory, or a run's to resume it [runs/TASK-DATE-TIME]")
      ->type_name("DIR");
  command.add_option("--config", options.config_file, "A YAML file of settings")->type_name("FILE");
  command.add_option("--set", options.assignments, "One setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--init-from", options.request.init_from, "A policy, or a run directory, to start a new run from")
      ->type_name("POLICY");
  command
      .add_option("--target-return", options.request.learner.target_return,
                  "Finish when an evaluation, or 20 episodes in a row, average this")
      ->type_name("R");
  AddDurationOption(command, "--max-time", options.request.learner.max_seconds,
                    "Train for this long; without --steps, the only budget");
  AddDurationOption(command, "--save-every", options.request.learner.checkpoint_period_seconds,
                    "The time between checkpoints [10s]");
  command
      .add_option("--metrics", options.metrics_address, "Serve Prometheus metrics; on loopback unless a host is given")
      ->type_name("[HOST:]PORT");
}

void AddSecurityOptions(CLI::App& command, ServerSecurityOptions& options) {
  command.add_option("--listen", options.listen, "Where to listen [loopback, on a free port]")->type_name("HOST:PORT");
  command.add_option("--advertise", options.advertise, "The address to put in the join file")->type_name("HOST[:PORT]");
  command.add_option("--credentials", options.credentials, "The credentials.yaml of 'okra credentials' [generated]")
      ->type_name("FILE");
  CLI::Option* certificate =
      command.add_option("--tls-cert", options.tls_certificate, "Your own certificate chain, as PEM")
          ->type_name("FILE");
  certificate->needs(command.add_option("--tls-key", options.tls_key, "The certificate's private key, as PEM")
                         ->type_name("FILE")
                         ->needs(certificate));
  command.add_option("--tls-ca", options.tls_authority, "Its root certificate, unless that is in the chain")
      ->type_name("FILE")
      ->needs(certificate);
}

void AddConnectionOptions(CLI::App& command, ConnectionOptions& connection) {
  command.add_option("--join", connection.join_file, "The join file that the learner wrote")
      ->required()
      ->type_name("FILE");
  command.add_option("--learner", connection.learner_address, "Replaces the join file's address")
      ->type_name("HOST:PORT");
}

// Describes the first argument that no parser accepted, or returns an empty string.
std::string FormatUnknownArgument(const CLI::App& app) {
  const bool is_top_level = app.get_subcommands().empty() || !app.remaining().empty();
  const CLI::App& command = is_top_level ? app : *app.get_subcommands().front();
  if (command.remaining().empty()) return "";
  const std::string argument = command.remaining().front();
  std::vector<std::string> names;
  if (argument.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      if (option->nonpositional()) names.push_back(option->get_name());
    }
  } else {
    for (const CLI::App* subcommand : command.get_subcommands({})) names.push_back(subcommand->get_name());
  }
  return absl::StrCat("unexpected argument '", argument, "'", FormatSuggestion(argument, names));
}

int RunCommandLine(int argc, char** argv) {
  CLI::App app("Trains option-critic agents with kernel policies on MuJoCo tasks.", "okra");
  app.set_version_flag("--version", absl::StrCat("okra ", GetVersion(), " (", GetCommit(), ")"));
  app.require_subcommand(1);

  TrainArguments train_arguments;
  int actor_count = GetDefaultLocalActorCount();
  CLI::App& train = *app.add_subcommand("train", "Train with a learner and actors on this machine");
  AddTrainOptions(train, train_arguments);
  train.add_option("--actors", actor_count, "Actor processes [one for each available core, up to 16]")
      ->check(CLI::Range(1, 1024));
  train.footer("Example: okra train HalfCheetah-v5 --steps 2M --set options=4");

  CLI::App& learner = *app.add_subcommand("learner", "Run a learner that actors can join");
  AddTrainOptions(learner, train_arguments);
  AddSecurityOptions(learner, train_arguments.request.learner.security);
  train_arguments.request.learner.thread_count = std::min(GetAvailableCpuCount(), kMaxDefaultLearnerThreadCount);
  learner
      .add_option("--threads", train_arguments.request.learner.thread_count,
                  "Threads for updates [one for each available core, up to 8]")
      ->check(CLI::Range(1, kMaxThreadCount));
  learner.footer("Example: okra learner Ant-v5 --out runs/ant");

  ActorOptions actor_options{.connection = {},
                             .worker = {.thread_count = std::min(GetAvailableCpuCount(), kMaxThreadCount)}};
  CLI::App& actor = *app.add_subcommand("actor", "Collect experience for a learner");
  AddConnectionOptions(actor, actor_options.connection);
  actor.add_option("--pace", actor_options.worker.max_steps_per_second, "The maximum steps per second [no limit]")
      ->check(CLI::Range(1, 1000000000));
  AddDurationOption(actor, "--patience", actor_options.connect_timeout_seconds,
                    "How long to wait for the join file or the learner [10m]");
  actor.add_option("--threads", actor_options.worker.thread_count, "Simulation threads [one for each available core]")
      ->check(CLI::Range(1, kMaxThreadCount));
  actor.footer("Example: okra actor --join runs/ant/join.yaml --threads 8");

  StatusArguments status_arguments;
  CLI::App& status = *app.add_subcommand("status", "Show the status of a learner");
  AddConnectionOptions(status, status_arguments.connection);
  status.add_flag("--json", status_arguments.json, "Print a line of JSON");
  status.add_flag("--watch", status_arguments.watch, "Refresh every second until the run ends");
  status.footer("Example: okra status --join runs/ant/join.yaml --watch");

  FetchArguments fetch_arguments;
  CLI::App& fetch = *app.add_subcommand("fetch", "Download the policy of a running learner");
  AddConnectionOptions(fetch, fetch_arguments.connection);
  fetch.add_option("--out", fetch_arguments.output, "The policy file to write")->required()->type_name("POLICY");
  fetch.add_flag("--best", fetch_arguments.best, "Take the best policy so far, not the latest");
  fetch.footer("Example: okra fetch --join runs/ant/join.yaml --out ant.policy");

  ConnectionOptions stop_connection;
  CLI::App& stop = *app.add_subcommand("stop", "Finish a run now, and wait until it is saved");
  AddConnectionOptions(stop, stop_connection);
  stop.footer("Example: okra stop --join runs/ant/join.yaml");

  std::string address;
  std::filesystem::path directory;
  CLI::App& credentials =
      *app.add_subcommand("credentials", "Generate a learner's credentials and join files before it starts");
  credentials.add_option("--advertise", address, "The address that clients will use")
      ->required()
      ->type_name("HOST:PORT");
  credentials.add_option("--out", directory, "The directory to write them in")->required()->type_name("DIR");
  credentials.footer("Example: okra credentials --advertise learner:7300 --out secrets");

  std::function<void()> tool_command;
  AddToolCommands(app, tool_command);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    const std::string unknown_argument = FormatUnknownArgument(app);
    LogToStderr(unknown_argument.empty() ? absl::StrCat(error.what(), "; see --help") : unknown_argument);
    return kUsageErrorExitCode;
  }
  if (credentials) tool_command = [&] { WriteCredentials(address, directory); };
  if (tool_command) {
    tool_command();
    return EXIT_SUCCESS;
  }
  RaiseOpenFileLimit();
  CountAvailableDescriptors(train || learner ? kMinLearnerDescriptors : kMinClientDescriptors);
  if (train || learner) return RunTrainCommand(train_arguments, train ? actor_count : 0);
  if (stop) return RunStopCommand(stop_connection);
  if (fetch) return RunFetchCommand(fetch_arguments);
  if (status) return RunStatusCommand(status_arguments);
  RunActor(actor_options, MakeMujocoSimulator());
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace okra

int main(int argc, char** argv) {
  okra::PrepareProcess();
  // gRPC's own log repeats, less clearly, the errors that okra reports.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverity::kFatal);
  try {
    const int exit_code = okra::RunCommandLine(argc, argv);
    if (!std::cout.flush()) throw okra::Error("cannot write to standard output");
    return exit_code;
  } catch (const std::filesystem::filesystem_error& error) {
    okra::LogToStderr(absl::StrCat(error.path1().string(), ": ", error.code().message()));
  } catch (const std::exception& error) {
    okra::LogToStderr(error.what());
  }
  return EXIT_FAILURE;
}
