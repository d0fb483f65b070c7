#include <string>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

class TaskFileTest : public ModelFixture {
 protected:
  TaskFileTest() { temporary.Write("in/tuned.yaml", "extends: Hopper-v5\nsettings: {gamma: 0.9, sigma: 0.5}"); }
};

constexpr const char* kBaseTask = R"(extends: tuned.yaml
without: [terminations, observations.pose, settings.gamma]
goals: {name: aim, centre: [1, 2]}
rewards:
  - {name: control, weight: -3}
  - {name: alive, measure: sum, formula: "aim[1]"}
)";

TEST_F(TaskFileTest, ExtendingFileOverridesTermsByName) {
  temporary.Write("in/base.yaml", kBaseTask);
  task = LoadTask(temporary.Write("top.yaml", "extends: in/base.yaml\ntime_limit: 7\nsettings: {seed: 4}"));
  const v1::Task& spec = task.bundle.task();
  EXPECT_EQ(task.spec.observation_dim(), 6);
  EXPECT_EQ(spec.time_limit(), 7);
  EXPECT_EQ(spec.frame_skip(), 4);
  EXPECT_EQ(spec.terminations_size(), 0);
  EXPECT_EQ(spec.settings().seed(), 4);
  EXPECT_FALSE(spec.settings().has_gamma());
  EXPECT_TRUE(spec.settings().has_sigma());
  MujocoEnvironment environment(spec, task.model);
  environment.Reset(rng);
  environment.Step(RowVector::Constant(3, 0.5F));
  EXPECT_THAT(environment.reward_terms(), testing::ElementsAre(testing::_, 2, -3 * 0.75));
}

TEST_F(TaskFileTest, ErrorInInheritedTermGivesBaseFileLocation) {
  const std::string base = temporary.Write("in/base.yaml", kBaseTask);
  EXPECT_ERROR(LoadTask(temporary.Write("top.yaml", "extends: in/base.yaml\nwithout: goals")),
               base + ":6: rewards 'alive'");
}

TEST_F(TaskFileTest, RejectsInvalidInheritance) {
  EXPECT_ERROR(LoadTask(temporary.Write("top.yaml", "extends: Ant-v5\nwithout: rewards.alve")),
               ":2: without: unknown term");
  EXPECT_ERROR(LoadTask(temporary.Write("top.yaml", "\nextends: Ant")), "top.yaml:2: extends: unknown task");
  EXPECT_ERROR(LoadTask(temporary.Write("top.yaml", "extends: top.yaml")), "is cyclic");
}

}  // namespace
}  // namespace okra
