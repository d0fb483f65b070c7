// Compares the built-in DeepMind Control tasks, and the tolerance functions, with dm_control itself.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "environments/mujoco/formula.h"
#include "environments/mujoco/mujoco_environment.h"
#include "environments/mujoco/task_loader.h"
#include "tests/environments/mujoco/oracle_recording.h"

namespace okra {
namespace {

struct DmControlCase {
  const char* name;
  const char* domain;
  const char* task;
};

[[maybe_unused]] void PrintTo(const DmControlCase& task, std::ostream* out) { *out << task.name; }

class DmControlTest : public testing::TestWithParam<DmControlCase> {
 protected:
  static OracleRecording Record(const std::string& mode) {
    return {"dm_control_oracle.py", {OKRA_DM_CONTROL_DIRECTORY, mode, GetParam().domain, GetParam().task}};
  }

  const LoadedTask task = LoadTask(absl::StrCat("dmc-", GetParam().name));
  const SharedModel model = LoadCompiledModel(SaveCompiledModel(*task.model));  // Actors receive it in this form.
};

INSTANTIATE_TEST_SUITE_P(
    , DmControlTest,
    testing::Values(DmControlCase{"acrobot-swingup", "acrobot", "swingup"},
                    DmControlCase{"cartpole-swingup", "cartpole", "swingup"},
                    DmControlCase{"cartpole-swingup-sparse", "cartpole", "swingup_sparse"},
                    DmControlCase{"cheetah-run", "cheetah", "run"}, DmControlCase{"cup-catch", "ball_in_cup", "catch"},
                    DmControlCase{"finger-spin", "finger", "spin"}, DmControlCase{"hopper-hop", "hopper", "hop"},
                    DmControlCase{"pendulum-swingup", "pendulum", "swingup"},
                    DmControlCase{"reacher-hard", "reacher", "hard"}, DmControlCase{"walker-run", "walker", "run"}),
    [](const auto& task) { return absl::StrReplaceAll(task.param.name, {{"-", "_"}}); });

// Returns `task` with its goal, if it has one, fixed at `target`.
v1::Task FixGoal(v1::Task task, std::span<const double> target) {
  for (v1::Goal& goal : *task.mutable_goals()) {
    goal.clear_radius();
    goal.mutable_centre()->Assign(target.begin(), target.end());
  }
  return task;
}

TEST_P(DmControlTest, EpisodesMatchDmControl) {
  OracleRecording recording = Record("episodes");
  std::vector<double> rewards;
  for (auto remaining_count = static_cast<int>(recording.ReadScalar()); remaining_count > 0; --remaining_count) {
    MujocoEnvironment environment(FixGoal(task.bundle.task(), recording.ReadSpan(2)), model);
    const auto read_observation_error = [&] {
      return (environment.observation() - recording.ReadVector(task.spec.observation_dim())).cwiseAbs().maxCoeff();
    };
    const std::span<const double> qpos = recording.ReadSpan(model->nq);
    environment.Reset(qpos, recording.ReadSpan(model->nv));
    ASSERT_LT(read_observation_error(), 1e-9);
    const auto length = static_cast<int>(recording.ReadScalar());
    ASSERT_EQ(length, 500);
    for (int step = 1; step <= length; ++step) {
      SCOPED_TRACE(absl::StrCat(remaining_count, " episodes remain, step ", step));
      const StepResult result = environment.StepWithControls(recording.ReadSpan(task.spec.action_dim()));
      ASSERT_LT(read_observation_error(), 1e-9);
      ASSERT_NEAR(result.reward, recording.ReadScalar(), 1e-9);
      ASSERT_FALSE(result.terminated);
      ASSERT_EQ(result.truncated, step == length);
      rewards.push_back(result.reward);
    }
  }
  EXPECT_TRUE(recording.at_end());
  // The comparison covers both ends of the range of rewards, which is 0 to 2.
  EXPECT_LT(std::ranges::min(rewards), 0.1);
  EXPECT_GT(std::ranges::max(rewards), 1.9);
}

TEST_P(DmControlTest, ActionsEqualControls) {
  const ActionScale& scale = task.spec.action_scale;
  EXPECT_THAT(scale.offset, testing::Each(0));
  EXPECT_THAT(scale.scale, testing::Each(1));
}

// Returns the largest difference between the empirical distribution functions of two samples of equal size.
double ComputeKolmogorovSmirnovStatistic(Eigen::ArrayXd first, Eigen::ArrayXd second) {
  std::ranges::sort(first);
  std::ranges::sort(second);
  const auto count_at_most = [](const Eigen::ArrayXd& sample, double value) {
    return std::ranges::upper_bound(sample, value) - sample.begin();
  };
  Index max_difference = 0;
  for (const Eigen::ArrayXd* sample : {&first, &second}) {
    for (const double value : *sample)
      max_difference = std::max(max_difference, std::abs(count_at_most(first, value) - count_at_most(second, value)));
  }
  return static_cast<double>(max_difference) / static_cast<double>(first.size());
}

TEST_P(DmControlTest, ResetDistributionMatchesDmControl) {
  OracleRecording recording = Record("resets");
  const auto reset_count = static_cast<Index>(recording.ReadScalar());
  MujocoEnvironment environment(task.bundle.task(), model);
  const mjData& data = environment.data();
  Rng rng = MakeTestRng();
  Eigen::ArrayXXd actual(reset_count, 2 + model->nq + model->nv + task.spec.observation_dim());
  Eigen::ArrayXXd expected(reset_count, actual.cols());
  for (Index i = 0; i < reset_count; ++i) {
    environment.Reset(rng);
    RowVectorD target = RowVectorD::Zero(2);
    if (model->nmocap > 0) target = Eigen::Map<RowVectorD>(data.mocap_pos, 2);
    actual.row(i) << target, Eigen::Map<RowVectorD>(data.qpos, model->nq), Eigen::Map<RowVectorD>(data.qvel, model->nv),
        environment.observation();
    expected.row(i) = recording.ReadVector(actual.cols());
    if (task.bundle.task().has_max_reset_penetration()) {
      ASSERT_EQ(data.ncon, 0);
    }
  }
  EXPECT_TRUE(recording.at_end());
  constexpr double kSignificanceLevel = 1e-4;  // The ten tasks make about 250 comparisons.
  const double critical_value = std::sqrt(-std::log(kSignificanceLevel / 2) / static_cast<double>(reset_count));
  for (Index j = 0; j < actual.cols(); ++j)
    EXPECT_LT(ComputeKolmogorovSmirnovStatistic(actual.col(j), expected.col(j)), critical_value) << "element " << j;
  EXPECT_LT(
      ComputeKolmogorovSmirnovStatistic(actual.leftCols(2).rowwise().norm(), expected.leftCols(2).rowwise().norm()),
      critical_value)
      << "the target's distance";
}

TEST(DmControlToleranceTest, EverySigmoidMatchesDmControl) {
  RowVectorD arguments = RowVectorD::Zero(5);
  SymbolTable symbols;
  symbols.Define("a", ConstSpan(arguments.data(), 5));
  for (const std::string sigmoid :
       {"gaussian", "hyperbolic", "long_tail", "reciprocal", "tanh_squared", "cosine", "linear", "quadratic"}) {
    const std::string function = sigmoid == "gaussian" ? "tolerance" : "tolerance_" + sigmoid;
    Formula formula(function + "(a[0], a[1], a[2], a[3], a[4])", symbols);
    OracleRecording recording("dm_control_oracle.py", {OKRA_DM_CONTROL_DIRECTORY, "tolerance", sigmoid});
    ASSERT_FALSE(recording.at_end());
    while (!recording.at_end()) {
      std::ranges::copy(recording.ReadSpan(5), arguments.begin());
      ASSERT_NEAR(formula.Evaluate()[0], recording.ReadScalar(), 1e-12) << sigmoid << " of " << arguments;
    }
  }
}

}  // namespace
}  // namespace okra
