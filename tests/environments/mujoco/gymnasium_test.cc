// Compares each built-in Gymnasium task with Gymnasium itself, over whole episodes with equal start states and actions.
#include "environments/mujoco/mujoco_environment.h"
#include "environments/mujoco/task_loader.h"
#include "tests/environments/mujoco/oracle_recording.h"

namespace okra {
namespace {

struct GymnasiumCase {
  const char* name;
  bool terminates;
};

class GymnasiumTest : public testing::TestWithParam<GymnasiumCase> {};

INSTANTIATE_TEST_SUITE_P(, GymnasiumTest,
                         testing::Values(GymnasiumCase{"Ant", true}, GymnasiumCase{"HalfCheetah", false},
                                         GymnasiumCase{"Hopper", true}, GymnasiumCase{"Humanoid", true},
                                         GymnasiumCase{"HumanoidStandup", false},
                                         GymnasiumCase{"InvertedDoublePendulum", true},
                                         GymnasiumCase{"InvertedPendulum", true}, GymnasiumCase{"Pusher", false},
                                         GymnasiumCase{"Reacher", false}, GymnasiumCase{"Swimmer", false},
                                         GymnasiumCase{"Walker2d", true}),
                         [](const auto& task) { return task.param.name; });

[[maybe_unused]] void PrintTo(const GymnasiumCase& task, std::ostream* out) { *out << task.name; }

// Start states come from different generators, so they are compared by their moments.
void ExpectSameStartStates(MujocoEnvironment& environment, const mjModel& model, OracleRecording& recording,
                           Index count) {
  Rng rng = MakeTestRng();
  Eigen::ArrayXXd actual(count, model.nq + model.nv);
  Eigen::ArrayXXd expected = actual;
  for (Index i = 0; i < count; ++i) {
    environment.Reset(rng);
    actual.row(i) << Eigen::Map<RowVectorD>(environment.data().qpos, model.nq),
        Eigen::Map<RowVectorD>(environment.data().qvel, model.nv);
    expected.row(i) = recording.ReadVector(actual.cols());
  }
  for (Index j = 0; j < actual.cols(); ++j) {
    const double mean = expected.col(j).mean();
    const auto compute_moment = [&](const Eigen::ArrayXXd& x, int order) {
      return std::pow((x.col(j) - mean).abs().pow(order).mean(), 1.0 / order);
    };
    const double tolerance = 0.1 * compute_moment(expected, 2) + 1e-12;
    EXPECT_NEAR(actual.col(j).mean(), mean, tolerance) << "element " << j;
    for (const int order : {1, 2, 4})
      EXPECT_NEAR(compute_moment(actual, order), compute_moment(expected, order), tolerance) << "element " << j;
  }
}

TEST_P(GymnasiumTest, TaskMatchesGymnasium) {
  const std::string name = absl::StrCat(GetParam().name, "-v5");
  const LoadedTask task = LoadTask(name);
  const mjModel& model = *task.model;
  MujocoEnvironment environment(task.bundle.task(),
                                LoadCompiledModel(SaveCompiledModel(model)));  // Actors receive the model in this form.
  OracleRecording recording("gymnasium_oracle.py", {name});
  const auto episode_count = static_cast<int>(recording.ReadScalar());
  const auto reset_count = static_cast<Index>(recording.ReadScalar());
  const auto read_observation_error = [&] {
    return (environment.observation() - recording.ReadVector(task.spec.observation_dim())).cwiseAbs().maxCoeff();
  };

  bool terminated = false;
  for (int episode = 0; episode < episode_count; ++episode) {
    const auto length = static_cast<int>(recording.ReadScalar());
    const std::span<const double> qpos = recording.ReadSpan(model.nq);
    environment.Reset(qpos, recording.ReadSpan(model.nv));
    ASSERT_LT(read_observation_error(), 1e-9);
    for (int step = 0; step < length; ++step) {
      SCOPED_TRACE(absl::StrCat("episode ", episode, ", step ", step));
      const StepResult result = environment.StepWithControls(recording.ReadSpan(task.spec.action_dim()));
      ASSERT_LT(read_observation_error(), 1e-9);
      ASSERT_NEAR(result.reward, recording.ReadScalar(), 1e-9);
      ASSERT_EQ(result.terminated, recording.ReadScalar() == 1);
      ASSERT_EQ(result.truncated, recording.ReadScalar() == 1);
      terminated |= result.terminated;
    }
  }
  EXPECT_EQ(terminated, GetParam().terminates);
  ExpectSameStartStates(environment, model, recording, reset_count);
  EXPECT_TRUE(recording.at_end());
}

}  // namespace
}  // namespace okra
