#include "environments/mujoco/task_loader.h"

#include <filesystem>
#include <utility>

#include "common/base/strings.h"
#include "environments/mujoco/model_compiler.h"
#include "environments/mujoco/model_overrides.h"
#include "environments/mujoco/mujoco_environment.h"
#include "environments/mujoco/task_file.h"
#include "environments/mujoco/task_key_error.h"

namespace okra {
namespace {

constexpr size_t kMaxTaskNameBytes = 1024;  // Any file name fits, even with every byte escaped.

constexpr int kBundleFormat = 2;

v1::Interface EncodeInterface(const EnvironmentSpec& spec) {
  v1::Interface interface;
  interface.mutable_observations()->Assign(spec.observation_names.begin(), spec.observation_names.end());
  interface.mutable_actuators()->Assign(spec.action_names.begin(), spec.action_names.end());
  interface.set_control_period(spec.control_period);
  const auto& [offset, scale, low, high] = spec.action_scale;
  interface.mutable_centre()->Assign(offset.begin(), offset.end());
  interface.mutable_reach()->Assign(scale.begin(), scale.end());
  interface.mutable_low()->Assign(low.begin(), low.end());
  interface.mutable_high()->Assign(high.begin(), high.end());
  return interface;
}

EnvironmentFactory MakeFactory(EnvironmentSpec spec, const v1::Task& task, const SharedModel& model) {
  return {.spec = std::move(spec),
          .create = [task, model] { return std::make_unique<MujocoEnvironment>(task, model); }};
}

void ValidateTaskName(const std::string& name) {
  if (name.empty() || name.size() > kMaxTaskNameBytes) {
    throw TaskKeyError("name", "the task name has ", name.size(), " bytes; expected 1 to ", kMaxTaskNameBytes);
  }
  if (name.contains('/')) throw TaskKeyError("name", "the task name '", name, "' must not contain '/'");
}

LoadedTask BindTask(v1::TaskBundle bundle, CompiledModel compiled) {
  for (int index = 0; v1::RewardTerm& term : *bundle.mutable_task()->mutable_rewards()) {
    if (++index; term.name().empty()) term.set_name(absl::StrCat("term_", index));
  }
  compiled.model = ApplyModelOverrides(bundle.task(), compiled.model);
  MujocoEnvironment environment(bundle.task(), compiled.model);
  Rng rng = MakeRng(0, RngStream::kEvaluation);
  environment.Reset(rng);
  EnvironmentSpec spec = environment.MakeSpec(bundle.task());
  *bundle.mutable_interface() = EncodeInterface(spec);
  bundle.set_format(kBundleFormat);
  return {.bundle = std::move(bundle),
          .model = compiled.model,
          .spec = std::move(spec),
          .warnings = std::move(compiled.warnings)};
}

}  // namespace

LoadedTask LoadTask(const std::string& name_or_path, std::optional<int> compatibility) {
  const std::filesystem::path path = FindTask(name_or_path);
  TaskFile file = ReadTaskFile(path);
  v1::TaskBundle bundle;
  bundle.set_name(EscapeControlCharacters(file.task.has_name() ? file.task.name() : path.stem().string()));
  file.task.clear_name();
  file.task.clear_model_sysroot();
  if (compatibility && !file.task.has_compatibility()) file.task.set_compatibility(*compatibility);
  *bundle.mutable_task() = std::move(file.task);
  try {
    ValidateTaskName(bundle.name());
    if (!bundle.task().has_model()) throw Error("'model' is not set");
    CompiledModel compiled = WithErrorContext(
        "model", [&] { return CompileModelFile(file.model, *bundle.mutable_model(), file.model_sysroot); });
    return BindTask(std::move(bundle), std::move(compiled));
  } catch (const TaskKeyError& error) {
    throw Error(file.source_locations[error.key()], ": ", error.what());
  } catch (const Error& error) {
    throw Error(path.string(), ": ", error.what());
  }
}

LoadedTask LoadTask(v1::TaskBundle bundle) {
  if (!bundle.has_format()) bundle.mutable_task()->set_compatibility(1);
  CompiledModel compiled = WithErrorContext(absl::StrCat("the stored model, in MuJoCo ", mj_versionString()),
                                            [&] { return CompileModel(bundle.model()); });
  return BindTask(std::move(bundle), std::move(compiled));
}

EnvironmentFactory MakeMujocoEnvironmentFactory(const v1::Task& task, const SharedModel& model) {
  return MakeFactory(MujocoEnvironment(task, model).MakeSpec(task), task, model);
}

EnvironmentFactory MakeMujocoEnvironmentFactory(const LoadedTask& task) {
  return MakeFactory(task.spec, task.bundle.task(), task.model);
}

SimulatorVersion GetMujocoVersion() { return {.name = "MuJoCo", .version = mj_versionString()}; }

}  // namespace okra
