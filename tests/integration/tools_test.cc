// The subcommands that work on files: init, check, eval, compress and --init-from.
#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/codec/policy_file.h"
#include "environments/mujoco/mujoco_environment.h"
#include "environments/mujoco/task_file.h"
#include "environments/mujoco/task_loader.h"
#include "tests/support/okra_process.h"

namespace okra {
namespace {

using testing::HasSubstr;

class ToolsTest : public testing::Test {
 protected:
  // Writes a task that extends the slider task with `lines`, and returns its path.
  std::string WriteTask(const std::string& lines) {
    return temporary.Write("changed.yaml", absl::StrCat("extends: ", kSliderTask, "\n", lines));
  }

  std::string TrainSlider(const std::string& steps) {
    ExpectRun({"train", kSliderTask, "--steps", steps, "--set=lock_step=true", "--out", temporary / "run"}, 0,
              "policy:");
    return temporary / "run";
  }

  TemporaryDirectory temporary;
};

TEST_F(ToolsTest, InitWritesAUsableTaskTemplate) {
  for (const std::string robot : {"quadruped", "arm"}) {
    const std::string model = temporary.Write("my #1: \"robot\"/" + robot + ".xml",
                                              ReadFileContents(OKRA_TEST_DIRECTORY "/../tasks/" + robot + ".xml"));
    const std::string task = temporary / (robot + ".yaml");
    ExpectRun({"init", model, "--out", task}, 0, "wrote");
    ExpectRun({"init", model, "--out", task}, 1, "exists");
    ExpectRun({"check", task}, 0, robot == "arm" ? "8 observations, 4 actions at 50 Hz" : "forward");
    const std::string text = ReadFileContents(task);
    const size_t hints_offset = text.find("# history");
    temporary.Write(robot + ".yaml", text.substr(0, hints_offset) +
                                         absl::StrReplaceAll("\n" + text.substr(hints_offset), {{"\n# ", "\n"}}));
    ExpectRun({"train", task, "--steps=2k", "--set=centres=16", "--out", temporary / robot}, 0, "after 2000 steps");
    EXPECT_THAT(ReadFileContents(temporary / (robot + "/task.yaml")), HasSubstr("pushes"));
  }
}

TEST_F(ToolsTest, CheckReportsRewardScales) {
  ExpectRun({"check", WriteTask("rewards: {name: bonus, formula: 7, weight: 2}")}, 0,
            "14          14           0  bonus");
}

TEST_F(ToolsTest, CheckReportsConstantObservations) {
  ExpectRun({"check", WriteTask("observations: {name: constant, formula: 1}")}, 0, "never changed: constant");
}

TEST_F(ToolsTest, CheckReportsTheCauseOfInstability) {
  ExpectRun({"check", WriteTask("rewards: {name: root, formula: sqrt(1 - time)}")}, 1,
            "the reward 'root' was not a finite");
  ExpectRun({"check", WriteTask("randomise: {gains: 1000}\nresets: {field: qvel, centre: 1e11}")}, 1,
            "the physics became unstable");
  ExpectRun({"check", WriteTask("rewards: {name: huge, formula: 1e10}")}, 1,
            "the reward 'huge' reached the limit of 1e10");
  ExpectRun({"check", WriteTask("observations: {name: early, formula: log(time)}")}, 1,
            "at a reset, the observation 'early'");
}

TEST_F(ToolsTest, CheckShowsMujocoWarnings) { ExpectRun({"check", "HalfCheetah-v5"}, 0, "MuJoCo warning: "); }

TEST_F(ToolsTest, InitShowsMujocoWarnings) {
  ExpectRun({"init", FindTask("Arm").parent_path() / "gymnasium/half_cheetah.xml", "--out", temporary / "a.yaml"}, 0,
            "settotalmass");
}

TEST_F(ToolsTest, InitKeepsResetsWithinJointRanges) {
  const std::string model = absl::StrReplaceAll(ReadFileContents(OKRA_TEST_DIRECTORY "/data/slider.xml"),
                                                {{"damping", "range='0 0.04' damping"}});
  ExpectSuccess({"init", temporary.Write("short.xml", model), "--out", temporary / "short.yaml"});
  const LoadedTask task = LoadTask(temporary / "short.yaml");
  MujocoEnvironment environment(task.bundle.task(), task.model);
  Rng rng = MakeTestRng();
  for (int episode = 0; episode < 50; ++episode) {
    environment.Reset(rng);
    ASSERT_NEAR(environment.data().qpos[0], 0.02, 0.02);
  }
}

TEST_F(ToolsTest, TrainingCountsEpisodesThatAreUnstableAtReset) {
  const std::string task =
      WriteTask("quantities: {name: x, read: {field: qpos}}\nobservations: {name: root, formula: sqrt(x + time)}");
  ExpectRun({"train", task, "--steps=2k", "--out", temporary / "run"}, 0, "after 2000 steps");
  EXPECT_GT(QueryStatus(temporary / "run/join.yaml").diverged_episodes(), 0);
}

TEST_F(ToolsTest, WarnsOfAPolicyTaskMismatch) {
  const std::string run = temporary / "run";
  ExpectSuccess({"train", kSliderTask, "--steps=600", "--out", run});
  const std::string reordered = "without: observations.position\nobservations: {name: position, read: {field: qpos}}";
  ExpectRun({"train", WriteTask(reordered), "--steps=1", "--init-from", run, "--out", temporary / "next"}, 0,
            "observation 0 is 'velocity'");
  for (const auto& [lines, warning] : std::vector<std::pair<std::string, std::string>>{
           {reordered, "observation 0 is 'velocity', but the policy was trained with 'position'"},
           {"observations: {name: position, read: {field: qpos, minus: 1}}", "'position' has another definition"},
           {"action_scale: 0.1",
            "has centre 1, scale 0.1 and range [-4, 6], but the policy was trained with centre 1, scale 5"},
           {"frame_skip: 2", "an action lasts 0.1 s, but the policy was trained with 0.05 s"}}) {
    ExpectRun({"eval", run, "--task", WriteTask(lines)}, 0, warning);
  }
}

TEST_F(ToolsTest, EvalReportsEpisodesOfAnOverriddenTask) {
  const std::string run = TrainSlider("60k");
  const std::string success_lines = "quantities: {name: x, read: {field: qpos}}\nsuccess: abs(x) < 0.3\n";
  EXPECT_EQ(RunEval({run, "--task", WriteTask(success_lines)}).success_rate(), 1);
  const v1::Evaluation unactuated = RunEval({run, "--episodes=30", "--csv", temporary / "episodes.csv", "--task",
                                             WriteTask(success_lines + "randomise: {gains: 0}")});
  EXPECT_NEAR(unactuated.reward_terms(0).mean() * 50, unactuated.mean_return(), 1e-9);
  const std::vector<CsvRow> rows = ReadCsvRows(temporary / "episodes.csv");
  ASSERT_EQ(rows.size(), 31);
  for (int i = 0; i < 30; ++i) {  // With zero gain, the position is constant.
    const CsvRow& cells = rows[i + 1];
    EXPECT_EQ(std::stod(cells[1]), unactuated.returns(i));
    EXPECT_EQ(cells[4], unactuated.returns(i) > -0.3 * 50 ? "1" : "0");
  }
}

TEST_F(ToolsTest, EvalRejectsInvalidArguments) {
  const std::string run = TrainSlider("600");
  ExpectRun({"eval", run, "--task=Hopper-v5"}, 1, "but the task has 11 and 3");
  ExpectRun({"eval", run, "--csv", run + "/latest.policy"}, 2, "must end in .csv");
}

TEST_F(ToolsTest, CompressPreservesTheReturn) {
  const std::string run = TrainSlider("60k");
  ExpectRun({"compress", run, "--centres=8", "--out", temporary / "small"}, 0, "after:  8 centres");
  EXPECT_EQ(ReadPolicyFile(temporary / "small").policy().centres().size(), 8 * 2);
  EXPECT_NEAR(RunEval({temporary / "small"}).mean_return(), RunEval({run}).mean_return(), 1);
}

TEST_F(ToolsTest, CompressOverwritesOnlyPolicyFiles) {
  const std::string run = TrainSlider("600");
  ExpectRun({"compress", run, "--centres=8", "--out", run + "/config.yaml"}, 1, "is not a policy file");
}

TEST_F(ToolsTest, InitFromPreservesTheReturn) {
  const std::string run = TrainSlider("60k");
  const std::string heavy_task = WriteTask("randomise: {mass: 1.5}");
  ExpectSuccess({"train", heavy_task, "--steps=1k", "--set=lock_step=true", "--out", temporary / "cold"});
  ExpectSuccess(
      {"train", heavy_task, "--steps=1k", "--set=lock_step=true", "--init-from", run, "--out", temporary / "warm"});
  EXPECT_LT(RunEval({temporary / "cold"}).mean_return(), -18);
  EXPECT_GT(RunEval({temporary / "warm"}).mean_return(), -7);
  ExpectRun(
      {"train", heavy_task, "--steps=40k", "--set=lock_step=true", "--init-from", run, "--out", temporary / "warm"}, 0,
      "resuming after 1000");
  const v1::Evaluation resumed = RunEval({temporary / "warm"});
  EXPECT_EQ(resumed.trained_steps(), 40000);
  EXPECT_GT(resumed.mean_return(), -7);
}

TEST_F(ToolsTest, InitFromRejectsAPolicyWithOtherDimensions) {
  const std::string run = TrainSlider("600");
  ExpectRun({"train", "Hopper-v5", "--init-from", run, "--out", temporary / "hop"}, 1, "maps 2 observations");
  EXPECT_FALSE(std::filesystem::exists(temporary / "hop"));
}

TEST_F(ToolsTest, ResumesATaskWithANonUtf8FileName) {
  const std::string task = temporary.Write("caf\xe9 é.YAML", absl::StrCat("extends: ", kSliderTask));
  ExpectRun({"train", task, "--steps=1k", "--out", temporary / "run"}, 0, R"(caf\xe9 é after 1000 steps)");
  ExpectRun({"train", task, "--steps=2k", "--out", temporary / "run"}, 0, "resuming");
}

TEST_F(ToolsTest, DefaultGammaDependsOnTheTimeLimit) {
  for (int run_index = 0;
       const auto& [lines, gamma] : {std::pair{"time_limit: 18\nsettings: {critic: kernel}", "gamma: 0.9\n"},
                                     {"time_limit: 500\nsettings: {critic: kernel}", "gamma: 0.99\n"},
                                     {"time_limit: 18", "gamma: auto\n"},
                                     {"settings: {gamma: 0.999}", "gamma: 0.999\n"}}) {
    const std::string output_directory = temporary / absl::StrCat(run_index++);
    ExpectSuccess({"train", WriteTask(lines), "--steps=100", "--out", output_directory});
    EXPECT_THAT(ReadFileContents(output_directory + "/config.yaml"), HasSubstr(gamma));
  }
}

TEST_F(ToolsTest, TrainingEvaluatesTheFinalPolicy) {
  ExpectSuccess({"train", kSliderTask, "--steps=100k", "--out", temporary / "run"});
  const v1::Status status = QueryStatus(temporary / "run/join.yaml");
  EXPECT_EQ(status.evaluated_steps(), 100000);
  EXPECT_THAT(status.evaluation_return(), testing::AllOf(testing::Gt(-6), testing::Lt(0)));
  EXPECT_GE(ReadPolicyFile(temporary / "run/best.policy").steps(), 32000);
  EXPECT_THAT(status.critic_fit(), testing::AllOf(testing::Gt(0.2), testing::Lt(1)));
  EXPECT_THAT(50 * status.reward_terms(0).mean(), testing::AllOf(testing::Gt(-10), testing::Lt(-2)));
}

TEST_F(ToolsTest, BestPolicyHasTheHighestEvaluationReturn) {
  // With gamma = 0 the agent maximises the immediate reward `thrust`, which costs more in `distance` later. The return
  // thus falls during training, and the first evaluated policy is the best.
  const std::string task = WriteTask(R"(quantities: {name: control, read: {field: ctrl}}
rewards: {name: thrust, formula: control, weight: 0.1}
settings: {gamma: 0, kl: 0.0001, final_kl: 0.0001, lock_step: true})");
  const std::string run = temporary / "run";
  ExpectSuccess({"train", task, "--steps=70k", "--out", run});
  const std::vector<std::string> evaluated_steps = GetCsvColumn(ReadCsvRows(run + "/progress.csv"), "evaluated_steps");
  const auto first_evaluated = std::ranges::find_if(evaluated_steps, [](const auto& steps) { return steps != "0"; });
  ASSERT_NE(first_evaluated, evaluated_steps.end());
  const v1::Evaluation best = RunEval({run + "/best.policy"});
  const v1::Evaluation latest = RunEval({run + "/latest.policy"});
  EXPECT_EQ(best.trained_steps(), std::stoll(*first_evaluated));
  EXPECT_EQ(latest.trained_steps(), 70000);
  EXPECT_EQ(QueryStatus(run + "/join.yaml").evaluated_steps(), 70000);
  EXPECT_GT(best.mean_return(), latest.mean_return() + 5);
}

}  // namespace
}  // namespace okra
