#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

class ResetTest : public ModelFixture {
 protected:
  // qpos has a limited slide, an unlimited slide, a limited hinge, an unlimited hinge, two ball joints and a free
  // joint.
  static constexpr const char* kEveryJointType = R"(<option><flag contact="disable"/></option><worldbody>
    <body><joint name="j" type="slide" range="2 3"/><joint name="unlimited" type="slide" axis="1 0 0"/>
      <joint range="-1 0"/><joint axis="0 1 0"/><geom size=".1"/></body>
    <body><joint type="ball" range="0 0.5"/><geom size=".1"/></body><body><joint type="ball"/><geom size=".1"/></body>
    <body><freejoint/><geom size=".1"/></body></worldbody><actuator><motor joint="j"/></actuator>)";
  // The ball touches the floor at a qpos of 0.
  static constexpr const char* kBallOnFloor = R"(<worldbody><geom name="floor" type="plane" size="1 1 1"/>
    <body pos="0 0 .1"><joint name="j" type="slide"/><geom name="ball" size=".1" mass="1"/></body></worldbody>)";

  MujocoEnvironment MakeBall(const std::string& keys, const std::string& actuator = "<motor joint='j'/>") {
    return MakeEnvironment(absl::StrCat(kBallOnFloor, "<actuator>", actuator, "</actuator>"),
                           "observations: [{read: {field: qpos}}, {formula: time}]\n" + keys);
  }

  // Returns a row for each of 2,000 resets.
  Eigen::ArrayXXd SampleObservations(MujocoEnvironment environment) {
    Eigen::ArrayXXd observations(2000, environment.observation_dim());
    for (auto row : observations.rowwise()) {
      environment.Reset(rng);
      row = environment.observation();
    }
    return observations;
  }

  static void ExpectUniform(Eigen::ArrayXd samples, double low, double high) {
    std::ranges::sort(samples);
    EXPECT_GE(samples.minCoeff(), low);
    EXPECT_LE(samples.maxCoeff(), high);
    EXPECT_LT((samples - Eigen::ArrayXd::LinSpaced(samples.size(), low, high)).abs().maxCoeff(), 0.05 * (high - low));
  }
};

TEST_F(ResetTest, WithinRangeSamplesEachJointType) {
  const Eigen::ArrayXXd qpos = SampleObservations(MakeEnvironment(
      kEveryJointType, "observations: {read: {field: qpos}}\nresets: {field: qpos, within_range: true}"));
  ExpectUniform(qpos.col(0), 2, 3);
  EXPECT_TRUE(qpos.col(1).isZero(0));
  ExpectUniform(qpos.col(2), -1, 0);
  ExpectUniform(qpos.col(3), -std::numbers::pi, std::numbers::pi);
  ExpectUniform(2 * qpos.col(4).acos(), 0, 0.5);
  // A uniform rotation maps the z axis to a uniform direction, whose z component is uniform.
  ExpectUniform(1 - 2 * (qpos.col(9).square() + qpos.col(10).square()), -1, 1);
  EXPECT_TRUE(qpos.middleCols(12, 3).isZero(0) && qpos.col(15).isOnes(0));
}

TEST_F(ResetTest, WithinRangeChangesOnlySelectedJoints) {
  const Eigen::ArrayXXd qpos = SampleObservations(MakeEnvironment(
      kEveryJointType,
      "observations: {read: {field: qpos}}\nresets: {field: qpos, from: 2, to: 3, within_range: true}"));
  ExpectUniform(qpos.col(2), -1, 0);
  EXPECT_TRUE(qpos.col(0).isZero(0) && qpos.col(3).isZero(0));
}

TEST_F(ResetTest, WithinRangeErrorsIdentifyTheCause) {
  const auto load = [&](const std::string& keys) {
    MakeEnvironment(kEveryJointType, "resets: {within_range: true, " + keys + "}");
  };
  EXPECT_ERROR(load("field: qvel"), "'within_range' requires 'field: qpos'");
  EXPECT_ERROR(load("field: qpos, normal: 1"), "'within_range' cannot be combined with");
  EXPECT_ERROR(load("field: qpos, to: 6"), "a part of the quaternion of joint 4");
  EXPECT_ERROR(load("field: qpos, of: unlimited"), "selects no hinge, ball or limited slide joint");
}

TEST_F(ResetTest, RadiusSamplesUniformDirectionAndNorm) {
  const Eigen::ArrayXXd samples = SampleObservations(MakeEnvironment(kEveryJointType, R"yaml(
goals: {name: aim, centre: [5, 0], radius: [1, 3]}
resets: {field: qvel, to: 3, radius: 2}
observations: [{formula: "sqrt((aim[0] - 5)^2 + aim[1]^2), atan2(aim[1], aim[0] - 5)"}, {read: {field: qvel, to: 3}}])yaml"));
  ExpectUniform(samples.col(0), 1, 3);
  ExpectUniform(samples.col(1), -std::numbers::pi, std::numbers::pi);
  EXPECT_TRUE(samples.rightCols(3).rowwise().norm().isConstant(2));
  ExpectUniform(samples.col(4), -2, 2);
}

TEST_F(ResetTest, RejectsInvalidRadius) {
  EXPECT_ERROR(MakeBall("goals: {name: aim, radius: [1, 2, 3]}"), "'radius' has 3 values");
  EXPECT_ERROR(MakeBall("resets: {field: qpos, radius: [2, 1]}"), "'radius' is [2, 1]; expected [min, max]");
}

TEST_F(ResetTest, ResamplesPenetratingPosesFromInitialPose) {
  const std::string reset = "resets: {field: qpos, uniform: 0.1}\n";
  ExpectUniform(SampleObservations(MakeBall(reset)).col(0), -0.1, 0.1);
  ExpectUniform(SampleObservations(MakeBall(reset + "max_reset_penetration: 0")).col(0), 0, 0.1);
  ExpectUniform(SampleObservations(MakeBall(reset + "max_reset_penetration: 0.05")).col(0), -0.05, 0.1);
}

TEST_F(ResetTest, ReportsUnavoidablePenetration) {
  EXPECT_ERROR(MakeBall("resets: {field: qpos, centre: -0.02}\nmax_reset_penetration: 0.01"),
               "task.yaml:5: all 1000 sampled start poses exceed max_reset_penetration (0.01 m); in the last, geom "
               "'floor' penetrates geom 'ball' by 0.02 m");
  EXPECT_ERROR(MakeBall("max_reset_penetration: -1"), "max_reset_penetration must be");
}

TEST_F(ResetTest, SettlingPrecedesTimeZero) {
  const MujocoEnvironment environment = MakeBall("resets: {field: qpos, centre: 1}\nsettling_timesteps: 100");
  EXPECT_NEAR(environment.observation()[0], 1 - 9.81 * 0.002 * 0.002 * 100 * 101 / 2, 1e-12);
  EXPECT_NEAR(environment.data().qvel[0], -9.81 * 0.2, 1e-12);
  EXPECT_EQ(environment.observation()[1], 0);
  EXPECT_ERROR(MakeBall("settling_timesteps: -1"), "settling_timesteps must be");
}

TEST_F(ResetTest, SettlingKeepsActuatorDelay) {
  MujocoEnvironment environment =
      MakeBall("settling_timesteps: 100", "<motor joint='j' ctrlrange='-1 1' nsample='8' delay='0.01'/>");
  Step(environment, 4, 1);
  EXPECT_EQ(environment.data().actuator_force[0], 0);
  Step(environment, 3, 1);
  EXPECT_EQ(environment.data().actuator_force[0], 1);
}

TEST_F(ResetTest, ReportsInstabilityDuringSettling) {
  MujocoEnvironment environment = MakeBall("resets: {field: qvel, centre: 1e11}\nsettling_timesteps: 5");
  EXPECT_THAT(environment.instability_reason(), testing::HasSubstr("at a reset, the physics became unstable"));
  EXPECT_TRUE(environment.Step(zero_action).unstable);
}

}  // namespace
}  // namespace okra
