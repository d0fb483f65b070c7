#include <string>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

using PhysicsStepperTest = ModelFixture;

TEST_F(PhysicsStepperTest, UpdatingDerivedFieldsKeepsTrajectoryAndContactForces) {
  const std::string robot = R"(<worldbody><geom type="plane" size="5 5 1"/>
    <body pos="0 0 .12"><freejoint/><geom size=".1"/>
      <body><joint name="j" axis="0 1 0" damping=".1"/><geom size=".05" pos=".2 0 0"/></body></body>
    </worldbody><actuator><position joint="j" kp="5" kv=".1" timeconst=".02"/><motor joint="j"/></actuator>)";
  const std::string keys = R"(
frame_skip: 3
randomise: {pushes: {force: 20, every: 0.05, duration: 0.02}, delay: 0.004}
observations: [{read: {field: qpos}}, {read: {field: qvel}}, {read: {field: cfrc_ext}}])";
  for (const std::string option : {"<option integrator='Euler'/>", "<option integrator='RK4'/>",
                                   "<option integrator='implicit'/>", "<option integrator='implicitfast'/>",
                                   "<option integrator='discrete'/>", "<option><flag sleep='enable'/></option>"}) {
    rng = MakeTestRng();
    MujocoEnvironment reference = MakeEnvironment(option + robot, keys);
    rng = MakeTestRng();
    MujocoEnvironment updated = MakeEnvironment(option + robot, keys + "\nupdate_derived_fields: true");
    for (int step = 0; step < 200; ++step) {
      const RowVector action = SampleNormalMatrix(1, 2, rng);
      ASSERT_FALSE(reference.Step(action).unstable) << option;
      updated.Step(action);
      ASSERT_EQ(updated.observation(), reference.observation()) << option << ", step " << step;
    }
  }
}

TEST_F(PhysicsStepperTest, UpdatedFieldsMatchStateAfterStep) {
  const std::string keys = R"(
resets: {field: qvel, to: 1, centre: 1}
observations: [{read: {field: xpos, of: probe, to: 1}}, {read: {field: sensordata, to: 1}}]
update_derived_fields: )";
  for (const auto& [value, seconds] : {std::pair{"false", 0.09}, {"true", 0.1}}) {
    MujocoEnvironment environment = MakeProbe(keys + value);
    environment.Step(zero_action);
    EXPECT_THAT(environment.observation(), testing::Pointwise(testing::DoubleNear(1e-12), {1 + seconds, seconds}));
  }
}

TEST_F(PhysicsStepperTest, UpdatedFieldsIncludeMovedMarker) {
  MujocoEnvironment environment = MakeProbe(R"(
update_derived_fields: true
goals: {name: aim, uniform: [1, 1, 1], every: 0.1, marker: flag}
observations: {read: {field: xpos, of: flag, relative_to: aim}})");
  environment.Step(zero_action);
  EXPECT_THAT(environment.observation(), testing::Each(0));
}

}  // namespace
}  // namespace okra
