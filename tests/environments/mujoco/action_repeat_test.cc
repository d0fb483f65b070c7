#include <utility>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

// At full thrust, each repeat lasts 0.1 s and adds 0.1 m/s to the probe's speed.
using ActionRepeatTest = ModelFixture;

TEST_F(ActionRepeatTest, SumsRewardsOverRepeats) {
  MujocoEnvironment environment = MakeProbe(R"(
action_repeat: 3
time_limit: 2
observations: {read: {field: qvel, to: 1}}
rewards:
  - {name: speed, measure: sum, limit: 0.25, read: {field: qvel, to: 1}}
  - {name: acceleration, measure: rate, weight: 0, read: {field: qvel, to: 1}})");
  EXPECT_DOUBLE_EQ(task.spec.control_period, 0.3);
  const StepResult result = environment.Step(full_thrust);
  EXPECT_NEAR(environment.observation()[0], 0.3, 1e-12);
  EXPECT_THAT(environment.reward_terms(), testing::Pointwise(testing::DoubleNear(1e-12), {3.0, 0.1 + 0.2 + 0.25, 3.0}));
  EXPECT_NEAR(result.reward, 3.55, 1e-12);
  EXPECT_FALSE(result.truncated);
  EXPECT_TRUE(environment.Step(full_thrust).truncated);
}

TEST_F(ActionRepeatTest, TerminationSkipsRemainingRepeats) {
  MujocoEnvironment environment =
      MakeProbe("action_repeat: 5\nobservations: {formula: time}\nterminations: {when: time > 0.25}");
  const StepResult result = environment.Step(zero_action);
  EXPECT_TRUE(result.terminated);
  EXPECT_EQ(result.reward, 2);
  EXPECT_NEAR(environment.observation()[0], 0.3, 1e-12);
}

TEST_F(ActionRepeatTest, DelaySpansRepeatsAndSteps) {
  MujocoEnvironment environment =
      MakeProbe("action_repeat: 2\nobservations: {read: {field: qvel, to: 1}}\nrandomise: {delay: 0.33}");
  for (const auto& [action, speed] :
       {std::pair{full_thrust, 0.0}, {zero_action, 0.07}, {zero_action, 0.2}, {zero_action, 0.2}}) {
    environment.Step(action);
    EXPECT_NEAR(environment.observation()[0], speed, 1e-12);
  }
}

TEST_F(ActionRepeatTest, RejectsZeroRepeats) {
  EXPECT_ERROR(MakeProbe("action_repeat: 0\nobservations: {formula: time}"), "action_repeat must be");
}

}  // namespace
}  // namespace okra
