#include "learner/run/run_metadata.h"

#include <algorithm>
#include <format>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/base/files.h"
#include "common/base/strings.h"
#include "common/base/version.h"
#include "common/codec/checksummed_file.h"
#include "common/codec/policy_file.h"
#include "common/codec/status.h"
#include "common/config/message_comparison.h"
#include "common/config/yaml.h"
#include "learner/metrics/csv_logger.h"

namespace okra {
namespace {

namespace fs = std::filesystem;

std::string ReadWholeFile(const fs::path& file) { return ReadFile(file, std::numeric_limits<size_t>::max()); }

// Copies a run's file to backups/STEM.N.EXTENSION, unless an identical backup exists. Returns the copy's path.
std::string BackUpFile(const fs::path& file) {
  const fs::path directory = file.parent_path() / "backups";
  fs::create_directory(directory);
  const std::string bytes = ReadWholeFile(file);
  for (int index = 1;; ++index) {
    const fs::path backup = directory / absl::StrCat(file.stem().string(), ".", index, file.extension().string());
    if (!fs::exists(backup)) {
      WriteFileAtomically(backup, bytes);
    } else if (ReadWholeFile(backup) != bytes) {
      continue;
    }
    return backup;
  }
}

// Returns nullopt if `file` is missing or invalid.
template <typename Message>
std::optional<Message> TryReadYaml(const fs::path& file) try {
  Message message;
  MergeYamlFile(file, message);
  return message;
} catch (const Error&) {
  return std::nullopt;
}

void ReplaceWithBackup(const fs::path& file, const std::string& text) {
  if (fs::exists(file))
    LogToStderr(absl::StrCat(file.string(), " differs from this command, and is moved to ", BackUpFile(file)));
  WriteFileAtomically(file, text);
}

// Changes the value on the line "steps: ...", and keeps all comments. Returns whether there is such a line.
bool ReplaceSteps(const fs::path& file, int64_t steps) {
  std::vector<std::string> lines = absl::StrSplit(ReadWholeFile(file), '\n');
  const auto line = std::ranges::find_if(lines, [](const std::string& text) { return text.starts_with("steps:"); });
  if (line == lines.end()) return false;
  *line = absl::StrCat("steps: ", steps, line->substr(std::min(line->find(" #"), line->size())));
  WriteFileAtomically(file, absl::StrJoin(lines, "\n"));
  return true;
}

void WriteSettings(const fs::path& file, v1::Settings settings) {
  // Otherwise a run from this file would never finish without --max-time.
  if (settings.steps() >= kUnlimitedSteps) settings.clear_steps();
  if (std::optional<v1::Settings> existing = TryReadYaml<v1::Settings>(file)) {
    const bool has_same_steps = existing->steps() == settings.steps();
    existing->set_steps(settings.steps());
    if (AreEquivalent(*existing, settings) && (has_same_steps || ReplaceSteps(file, settings.steps()))) return;
  }
  ReplaceWithBackup(file, FormatYaml(settings));
}

void WriteTask(const fs::path& directory, const v1::TaskBundle& bundle) {
  v1::Task task = bundle.task();
  task.set_name(bundle.name());
  task.set_model("model" / fs::path(bundle.model().root()).relative_path());
  for (const auto& [key, bytes] : bundle.model().files()) {
    if (key.starts_with('/')) task.set_model_sysroot("model");
    const fs::path file = directory / "model" / fs::path(key).relative_path();
    fs::create_directories(file.parent_path());
    if (!fs::exists(file)) WriteFileAtomically(file, bytes);
  }
  const fs::path file = directory / "task.yaml";
  if (std::optional<v1::Task> existing = TryReadYaml<v1::Task>(file)) {
    // A resumed run reads `compatibility` from the checkpoint, and `contact_forces_at_reset` has no effect if it is 1.
    if (task.compatibility() == 1) {
      existing->set_compatibility(1);
      existing->set_contact_forces_at_reset(task.contact_forces_at_reset());
    }
    if (AreEquivalent(*existing, task)) return;
  }
  ReplaceWithBackup(file, FormatYaml(task));
}

void WriteVersions(const fs::path& file, const SimulatorVersion& simulator) {
  const std::string key = absl::AsciiStrToLower(simulator.name) + ":";
  const std::string previous_text = fs::exists(file) ? ReadWholeFile(file) : "";
  for (std::string_view line : absl::StrSplit(previous_text, '\n')) {
    if (!absl::ConsumePrefix(&line, key)) continue;
    std::string version(absl::StripAsciiWhitespace(line));
    std::erase(version, '"');
    if (version == simulator.version) continue;
    LogToStderr(absl::StrCat("warning: the run was trained with ", simulator.name, " ", version, " and continues with ",
                             simulator.version, ", whose physics may differ; the earlier versions are in ",
                             BackUpFile(file)));
  }
  WriteFileAtomically(file, std::format("okra: \"{}\"\ncommit: \"{}\"\n{} \"{}\"\n", GetVersion(), GetCommit(), key,
                                        simulator.version));
}

int64_t ReadPolicyStepCount(const fs::path& file) try {
  return fs::exists(file) ? ReadPolicyFile(file).steps() : 0;
} catch (const CorruptFileError&) {
  return 0;
}

}  // namespace

void WriteRunMetadata(const fs::path& directory, const v1::TaskBundle& task, const v1::Settings& settings,
                      const SimulatorVersion& simulator) {
  WriteSettings(directory / "config.yaml", settings);
  WriteTask(directory, task);
  WriteVersions(directory / "version.yaml", simulator);
}

void MoveToBackup(const fs::path& file, std::string_view reason) {
  LogToStderr(absl::StrCat(file.string(), " ", reason, ", and is moved to ", BackUpFile(file)));
  fs::remove(file);
}

int64_t BackUpNewerPolicies(const fs::path& directory, int64_t checkpoint_steps) {
  const int64_t steps = std::max(ReadPolicyStepCount(directory / kLatestPolicyFileName),
                                 ReadPolicyStepCount(directory / kBestPolicyFileName));
  if (steps <= checkpoint_steps) return 0;
  std::vector<std::string> backup_paths;
  for (const char* name : {kLatestPolicyFileName, kBestPolicyFileName, CsvLogger::kFileName}) {
    if (fs::exists(directory / name)) backup_paths.push_back(BackUpFile(directory / name));
  }
  LogToStderr(absl::StrCat("the policies in ", directory.string(), " have ", steps,
                           " steps, but the checkpoint has only ", checkpoint_steps,
                           "; they are kept until the run reaches their step count or finishes, and are copied to ",
                           absl::StrJoin(backup_paths, ", ")));
  return steps;
}

}  // namespace okra
