#include <cmath>
#include <string>
#include <vector>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

constexpr const char* kRestingBall = R"(<worldbody><geom type="plane" size="1 1 1" condim="1"/>
  <body name="ball" pos="0 0 .09963"><joint name="j" type="slide"/><joint type="slide" axis="1 0 0"/><geom size=".1" mass="1" condim="1"/></body>
  <body name="marker" mocap="true" pos="3 0 1"><geom size=".1" contype="0" conaffinity="0"/></body>
  <body pos="5 0 1"><geom size=".1"/></body></worldbody><actuator><motor joint="j"/></actuator>)";

class FieldsTest : public ModelFixture {
 protected:
  // Returns the first element of `field` after one 0.1 s step of a body that moves along x at 1 m/s.
  double ObserveAfterRk4Step(const std::string& field) {
    MujocoEnvironment environment =
        MakeEnvironment(R"(<option gravity="0 0 0" timestep="0.1" integrator="RK4"/>
      <worldbody><body name="b"><joint name="j" type="slide" axis="1 0 0"/><geom size=".1"/></body></worldbody>
      <actuator><motor joint="j"/></actuator><sensor><framepos objtype="body" objname="b"/></sensor>)",
                        "resets: {field: qvel, centre: 1}\nobservations: {read: {field: " + field + ", to: 1}}");
    Step(environment, 1);
    return environment.observation()[0];
  }
};

TEST_F(FieldsTest, ReadsFieldsInRequestedFrame) {
  const MujocoEnvironment environment = MakeProbe(R"(
goals: {name: aim, centre: [1, 0, 3]}
observations:
  - {read: {field: site_xpos, of: nose, relative_to: aim, frame: probe}}
  - {read: {field: linear_velocity, of: nose, frame: probe}}
  - {read: {field: sensordata, of: log}}
  - {read: {field: angular_velocity, of: probe, from: 2}}
  - {read: {field: gravity, frame: nose}}
  - {read: {field: qpos, of: root, from_start: true, to: 3}}
  - {formula: time}
resets: {field: qvel, of: root, centre: [4, 0, 0, 0, 0, 0.5]})");
  const std::vector<double> expected{3, 0, 0, 0, -3.5, 0, 0, -3.5, 0, 0.5, 0, 0, -1, 0, 0, 0, 0};
  EXPECT_THAT(environment.observation(), Pointwise(DoubleNear(1e-12), expected));
}

TEST_F(FieldsTest, ReadsCentreOfMassOfBody) {
  const MujocoEnvironment environment = MakeEnvironment(
      R"(<worldbody><body name="b" pos="1 0 0"><joint name="j"/><geom size=".1" pos="0 2 0"/></body></worldbody>
      <actuator><motor joint="j"/></actuator>)",
      "observations: {read: {field: xipos, of: b}}");
  EXPECT_THAT(environment.observation(), ElementsAre(1, 2, 0));
}

TEST_F(FieldsTest, ReadsActuatorActivations) {
  const std::string actuators =
      "<motor name='plain' joint='j'/><intvelocity joint='strong'/><intvelocity name='last' joint='j'/>";
  EXPECT_THAT(
      MakeRobot(actuators, "observations: [{read: {field: act}}, {read: {field: act, of: last}}]").observation(),
      ElementsAre(0, 1.5, 1.5));
  EXPECT_ERROR(MakeRobot(actuators, "observations: {read: {field: act, of: plain}}"), "'plain' has no activation");
}

TEST_F(FieldsTest, ComputesContactForcesAtReset) {
  const std::string observation = "observations: {read: {field: cfrc_ext, of: ball, from: 5}}\n";
  EXPECT_NEAR(MakeEnvironment(kRestingBall, observation).observation()[0], 9.81, 0.2);
  EXPECT_EQ(MakeEnvironment(kRestingBall, observation + "contact_forces_at_reset: false").observation()[0], 0);
}

TEST_F(FieldsTest, ContactForcesExcludePushes) {
  MujocoEnvironment environment = MakeEnvironment(kRestingBall,
                                                  "observations: {read: {field: cfrc_ext, of: ball, from: 3, to: "
                                                  "5}}\nrandomise: {pushes: {force: 20, every: 1e-3}}");
  Step(environment, 10);
  EXPECT_GT(std::abs(environment.data().qvel[1]), 1e-3);
  EXPECT_GT(mju_norm3(environment.data().xfrc_applied + 6), 0);
  EXPECT_TRUE(environment.observation().isZero(1e-12));
}

TEST_F(FieldsTest, CentreOfMassExcludesJointlessBodies) {
  EXPECT_THAT(MakeEnvironment(kRestingBall, "observations: {read: {field: centre_of_mass}}").observation(),
              ElementsAre(0, 0, DoubleNear(0.09963, 1e-12)));
}

TEST_F(FieldsTest, DifferenceOfEqualRotationsIsZero) {
  const MujocoEnvironment environment =
      MakeEnvironment(R"(<worldbody><body name="a"><freejoint name="free"/><geom size=".1"/></body>
      <body name="b" pos="1 0 0"><joint name="j" type="ball"/><geom size=".1"/></body><body name="c"/></worldbody>
      <actuator><motor joint="j"/></actuator>)",
                      R"(
resets: {field: qpos, from: 3, replace: true, centre: [-1, 0, 0, 0, -1, 0, 0, 0]}
observations:
  - {read: {field: qpos, from_start: true}}
  - {read: {field: qpos, of: j, from_start: true}}
  - {read: {field: xquat, of: a, relative_to: c}})");
  EXPECT_EQ(environment.data().qpos[3], -1);
  EXPECT_TRUE(environment.observation().isZero(0));
}

TEST_F(FieldsTest, PosesComeFromLastRk4Stage) { EXPECT_NEAR(ObserveAfterRk4Step("xpos"), 0.1, 1e-12); }

TEST_F(FieldsTest, SensorsComeFromFirstRk4Stage) { EXPECT_EQ(ObserveAfterRk4Step("sensordata"), 0); }

}  // namespace
}  // namespace okra
