// Stop conditions, `okra stop`, `okra status` and the Prometheus endpoint.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/support/cluster.h"

namespace okra {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using OperationsTest = ClusterTest;

int ParseMetricsPort(const std::string& output) { return std::stoi(output.substr(output.find("on port ") + 8)); }

TEST_F(OperationsTest, StopFinishesTheRunCleanly) {
  StartLearner("1G");
  OkraProcess actor = StartActor();
  ASSERT_TRUE(WaitForUpdates());
  ExpectRun({"stop", "--join", temporary.Write("remote/join.yaml", ReadFileContents(join_file))}, 0,
            "slider: finished after");
  EXPECT_EQ(RunEval({temporary / "run"}).trained_steps(), GetStatus().steps());
  EXPECT_EQ(GetStatus().reason(), "request");
  for (OkraProcess* process : {learner.get(), &actor}) EXPECT_EQ(process->Wait(), 0) << process->ReadOutput();
  ExpectRun({"stop", "--join", join_file}, 0, "finished");
  ExpectRun({"stop", "--join", temporary / "remote/join.yaml"}, 1, "no response");
}

TEST_F(OperationsTest, FinishesAtTargetReturnOrMaxTime) {
  const auto make_command = [&](const std::string& limit) -> std::vector<std::string> {
    return {"train", kSliderTask, "--steps=1G", limit, "--out", temporary / "run"};
  };
  ExpectRun(make_command("--target-return=-8"), 0, "by target_return");
  const v1::Status first_status = GetStatus();
  EXPECT_GE(first_status.mean_return(), -8);
  EXPECT_LT(first_status.return_history(0), -8);
  ExpectRun(make_command(absl::StrCat("--max-time=", first_status.seconds() + 0.5)), 0, "by max_time");
  EXPECT_GE(GetStatus().seconds(), first_status.seconds() + 0.499);
}

TEST_F(OperationsTest, MaxTimeAloneRemovesTheStepLimit) {
  ExpectRun({"train", kSliderTask, "--max-time=0.5", "--out", temporary / "run"}, 0, "by max_time");
  const v1::Status status = GetStatus();
  EXPECT_EQ(status.total_steps(), 1e15);
  EXPECT_EQ(status.max_seconds(), 0.5);
  EXPECT_THAT(ReadFileContents(temporary / "run/config.yaml"), testing::Not(HasSubstr("steps:")));
  ExpectRun({"train", kSliderTask, "--out", temporary / "run"}, 0, "it remains the only budget");
  EXPECT_EQ(GetStatus().steps(), status.steps());
}

TEST_F(OperationsTest, SchedulesFitMaxTime) {
  ExpectSuccess({"train", kSliderTask, "--steps=1G", "--max-time=3", "--set=sigma=0.4", "--set=final_sigma=0.1",
                 "--set=exploration=scheduled", "--out", temporary / "run"});
  EXPECT_LT(GetStatus().sigma(), 0.2);
}

TEST_F(OperationsTest, ClockStartsWithTheFirstActor) {
  StartLearner("1G", {"--max-time=0.2"});
  absl::SleepFor(absl::Milliseconds(600));
  EXPECT_EQ(GetStatus().seconds(), 0);
  const OkraProcess actor = StartActor();
  EXPECT_EQ(learner->Wait(), 0) << learner->ReadOutput();
  EXPECT_EQ(GetStatus().reason(), "max_time");
}

// The cost of the noise keeps training episodes below the target.
TEST_F(OperationsTest, EvaluationCanMeetTargetReturn) {
  const std::string task = temporary.Write(
      "task.yaml", absl::StrCat("extends: ", kSliderTask,
                                "\nrewards: [{name: effort, measure: norm, weight: -0.3, read: {field: ctrl}}]"));
  ExpectRun({"train", task, "--steps=200k", "--target-return=-25", "--set=sigma=1", "--set=exploration=fixed",
             "--set=lock_step=true", "--out", temporary / "run"},
            0, "by target_return");
  EXPECT_GE(GetStatus().evaluation_return(), -25);
  EXPECT_LT(GetStatus().mean_return(), -25);
}

TEST_F(OperationsTest, SkipsAnUnboundedFinalEvaluation) {
  const std::string task = temporary.Write("task.yaml", absl::StrCat("extends: ", kSliderTask, "\ntime_limit: 1e8"));
  ExpectRun({"train", task, "--steps=600", "--out", temporary / "run"}, 0, "the final evaluation is skipped");
}

TEST_F(OperationsTest, RejectsAnInvalidMaxTime) {
  ExpectRun({"train", kSliderTask, "--max-time=soon", "--out", temporary / "run"}, 2, "'soon' is not a time");
}

TEST_F(OperationsTest, StatusShowsALiveRun) {
  StartLearner("1G");
  const absl::Time start_time = absl::Now();
  const OkraProcess actor({"actor", "--join", join_file, "--threads=2", "--pace=5000"});
  ASSERT_TRUE(WaitForUpdates());
  const v1::Status status = GetStatus();
  EXPECT_LE(status.actors(0).steps(), 5000 * absl::ToDoubleSeconds(absl::Now() - start_time));
  OkraProcess view({"status", "--join", join_file});
  ASSERT_EQ(view.Wait(), 0);
  EXPECT_THAT(view.ReadOutput(), testing::AllOf(HasSubstr("▁"), HasSubstr("█"), HasSubstr("bottleneck  the "),
                                                ContainsRegex("\n +1 +2 +[0-9]+ +[0-9]+ +[0-9.]+ ms  ")));
}

TEST_F(OperationsTest, StatusReportsCollapsedOptions) {
  // Fully coupled options are identical.
  ExpectSuccess(
      {"train", kSliderTask, "--steps=20k", "--set=lock_step=true", "--set=coupling=1", "--out", temporary / "run"});
  EXPECT_EQ(GetStatus().collapse(), "alike");
  ExpectRun({"status", "--join", join_file}, 0, "collapsed (alike)");
}

TEST_F(OperationsTest, StatusReportsNoCollapseForDistinctOptions) {
  ExpectSuccess(
      {"train", kSliderTask, "--steps=20k", "--set=lock_step=true", "--set=coupling=0", "--out", temporary / "run"});
  EXPECT_EQ(GetStatus().collapse(), "");
  OkraProcess view({"status", "--join", join_file});
  ASSERT_EQ(view.Wait(), 0);
  EXPECT_THAT(view.ReadOutput(), testing::AllOf(HasSubstr("differ by a KL of"), testing::Not(HasSubstr("collapsed"))));
}

TEST_F(OperationsTest, PrometheusEndpointServesALiveRun) {
  StartLearner("1G", {"--metrics=0"});
  const OkraProcess actor({"actor", "--join", join_file, "--threads=2", "--pace=5000"});
  ASSERT_TRUE(WaitForUpdates());
  const int port = ParseMetricsPort(learner->ReadOutput());
  RunShell(temporary / "", absl::StrCat("curl -sSf --noproxy '*' -o metrics http://127.0.0.1:", port, "/metrics"));
  EXPECT_THAT(ReadFileContents(temporary / "metrics"),
              testing::AllOf(ContainsRegex("# TYPE okra_steps_total counter\nokra_steps_total [1-9]"),
                             HasSubstr("\nokra_actors 1\n"), HasSubstr("\nokra_mean_return -"),
                             HasSubstr("\nokra_option_share{option=\"1\"} 0.")));
}

TEST_F(OperationsTest, RejectsAMetricsPortThatIsInUse) {
  StartLearner("1G", {"--metrics=0"});
  const int port = ParseMetricsPort(learner->ReadOutput());
  ExpectRun({"learner", kSliderTask, "--metrics", absl::StrCat(port), "--out", temporary / "other"}, 1,
            "the port is in use");
  EXPECT_FALSE(std::filesystem::exists(temporary / "other"));
}

TEST_F(OperationsTest, ProgressCsvAgreesWithTheFinalStatus) {
  const std::string task = temporary.Write("task.yaml", absl::StrCat("extends: ", kSliderTask, R"(
quantities: {name: x, read: {field: qpos}}
rewards: {name: effort, measure: squares, read: {field: ctrl}, weight: -0.001}
success: abs(x) < 0.3)"));
  // The first evaluation is due at step 32,000, so only the last row has its result.
  ExpectSuccess({"train", task, "--steps=32k", "--set=lock_step=true", "--out", temporary / "run"});
  const v1::Status status = GetStatus();
  ASSERT_EQ(status.evaluated_steps(), 32000);
  ASSERT_EQ(status.reward_terms_size(), 2);
  const std::vector<CsvRow> rows = ReadCsvRows(temporary / "run/progress.csv");
  EXPECT_THAT(rows, testing::Each(testing::SizeIs(rows.at(0).size())));
  for (const auto& [column, expected] : {std::pair{"reward_distance", status.reward_terms(0).mean()},
                                         {"reward_effort", status.reward_terms(1).mean()},
                                         {"success_rate", status.success_rate()},
                                         {"evaluation_return", status.evaluation_return()},
                                         {"mean_return", status.mean_return()},
                                         {"critic_fit", status.critic_fit()}}) {
    EXPECT_NE(expected, 0) << column;
    EXPECT_NEAR(std::stod(GetCsvColumn(rows, column).back()), expected, 1e-6 * std::abs(expected)) << column;
  }
  EXPECT_EQ(std::ranges::count(GetCsvColumn(rows, "evaluation_return"), ""), status.updates() - 1);
}

}  // namespace
}  // namespace okra
