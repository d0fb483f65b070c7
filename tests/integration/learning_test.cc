// What the defaults learn, in lock-step. On the slider, an untrained policy returns about -24 and a trained one -3.7.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/support/okra_process.h"

namespace okra {
namespace {

class LearningTest : public testing::Test {
 protected:
  std::string WriteSliderTask(const std::string& name, const std::string& changes) {
    return temporary.Write(name + ".yaml", absl::StrCat("extends: ", kSliderTask, "\n", changes));
  }

  // Returns the run directory.
  [[nodiscard]] std::string Train(const std::string& task, const std::string& name,
                                  std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"train", task, "--seed=1", "--set=lock_step=true", "--out", temporary / name});
    ExpectSuccess(flags);
    return temporary / name;
  }

  static double EvaluateReturn(const std::string& policy, const std::string& task) {
    return RunEval({policy, "--task", task, "--episodes=100"}).mean_return();
  }

  static constexpr double kMinSliderReturn = -4.5;
  TemporaryDirectory temporary;
};

TEST_F(LearningTest, SwingsUpPendulumFromSparseReward) {
  const std::string run = Train("dmc-pendulum-swingup", "run", {"--steps=400k"});
  EXPECT_GT(RunEval({run, "--episodes=20"}).mean_return(), 600);
}

TEST_F(LearningTest, IsInvariantToRewardOffset) {
  for (const std::string critic : {"value_network", "kernel"}) {
    for (const std::string offset : {"100", "-1000"}) {
      const std::string task = WriteSliderTask("task", "rewards: [{name: constant, formula: \"" + offset + "\"}]");
      const std::string run = Train(task, critic + offset, {"--steps=40k", "--set=critic=" + critic});
      EXPECT_GT(EvaluateReturn(run, kSliderTask), kMinSliderReturn) << run;
    }
  }
}

TEST_F(LearningTest, IsInvariantToRewardScale) {
  for (const std::string weight : {"-1e-9", "-1e9"}) {
    const std::string task = WriteSliderTask("task", "rewards: [{name: distance, weight: " + weight + "}]");
    EXPECT_GT(EvaluateReturn(Train(task, weight, {"--steps=40k"}), kSliderTask), kMinSliderReturn) << weight;
  }
}

TEST_F(LearningTest, IsInvariantToObservationScaleAndOffset) {
  for (const std::string formula : {"x * 1e-7", "x * 1e7", "x + 10000"}) {
    const std::string task = WriteSliderTask(
        "task",
        "quantities: [{name: x, read: {field: qpos}}]\nobservations: [{name: position, formula: \"" + formula + "\"}]");
    EXPECT_GT(EvaluateReturn(Train(task, formula, {"--steps=40k"}), task), kMinSliderReturn) << formula;
  }
}

TEST_F(LearningTest, SurvivesEarlyObservationOutliers) {
  const std::string task = WriteSliderTask("task", R"yaml(changes: [500]
goals: [{name: sample, uniform: 1, every: 0.05}]
quantities: [{name: x, read: {field: qpos}}]
observations: [{name: position, formula: "x + (stage == 0 && sample > 0.99 ? 1000 : 0)"}])yaml");
  EXPECT_GT(EvaluateReturn(Train(task, "run", {"--steps=40k"}), task), kMinSliderReturn);
}

TEST_F(LearningTest, SurvivesRewardOutliers) {
  const std::string task = WriteSliderTask("task", R"yaml(changes: [5000, 7000]
goals: [{name: sample, uniform: 1, every: 0.05}]
rewards: [{name: outlier, formula: "stage == 1 && sample > 0.995 ? 1e6 : 0"}])yaml");
  EXPECT_GT(EvaluateReturn(Train(task, "run", {"--steps=60k"}), kSliderTask), kMinSliderReturn);
}

TEST_F(LearningTest, LearnsWithManyOptions) {
  for (const std::string critic : {"value_network", "kernel"}) {
    for (const std::string coupling : {"0.9", "0"}) {
      const std::string run =
          Train(kSliderTask, critic + coupling,
                {"--steps=60k", "--set=options=32", "--set=critic=" + critic, "--set=coupling=" + coupling});
      // Without coupling, each option learns from a 32nd of the steps.
      EXPECT_GT(EvaluateReturn(run, kSliderTask), coupling == "0" ? -13 : kMinSliderReturn) << run;
    }
  }
}

TEST_F(LearningTest, FineTuningLearnsObservationThatWasConstant) {
  const auto write_task = [&](const std::string& name, const std::string& distribution) {
    return WriteSliderTask(name, "goals: [{name: target, " + distribution + R"yaml(}]
quantities: [{name: x, read: {field: qpos}}]
observations: [{name: target}]
rewards: [{name: distance, formula: "x - target"}])yaml");
  };
  const std::string initial = Train(write_task("constant", "centre: 0.3"), "initial", {"--steps=40k"});
  const std::string task = write_task("random", "uniform: 0.5");
  ASSERT_LT(EvaluateReturn(initial, task), -15);
  EXPECT_GT(EvaluateReturn(Train(task, "tuned", {"--steps=200k", "--init-from", initial}), task), -7);
}

TEST_F(LearningTest, FineTuningKeepsTheReturn) {
  const std::string initial = Train(kSliderTask, "initial", {"--steps=40k"});
  const std::string tuned = Train(kSliderTask, "tuned", {"--steps=5k", "--init-from", initial});
  EXPECT_GT(EvaluateReturn(tuned, kSliderTask), EvaluateReturn(initial, kSliderTask) - 0.1);
}

TEST_F(LearningTest, InitialPolicyIsCandidateForBestPolicy) {
  const std::string initial = Train(kSliderTask, "initial", {"--steps=40k"});
  const std::string tuned =
      Train(kSliderTask, "tuned", {"--steps=2k", "--init-from", initial, "--set=kl=10", "--set=final_kl=10"});
  ASSERT_LT(EvaluateReturn(tuned, kSliderTask), EvaluateReturn(initial, kSliderTask) - 1);
  EXPECT_EQ(EvaluateReturn(tuned + "/best.policy", kSliderTask), EvaluateReturn(initial, kSliderTask));
}

}  // namespace
}  // namespace okra
