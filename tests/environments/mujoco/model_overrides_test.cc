#include <span>
#include <string>

#include "tests/environments/mujoco/model_fixture.h"

namespace okra {
namespace {

class ModelOverridesTest : public ModelFixture {
 protected:
  MujocoEnvironment MakeOverridden(const std::string& overrides) {
    return MakeEnvironment(R"(<option gravity="0 0 0"/><worldbody>
      <body><joint name="j" type="slide"/><geom name="g" size=".1" mass="1"/><site name="s"/></body>
      <body pos="1 0 0"><joint name="ball" type="ball"/><geom size=".1"/></body>
      </worldbody><actuator><motor joint="j"/></actuator>)",
                           "observations: {read: {field: qvel, of: j}}\nmodel_overrides: " + overrides);
  }
};

TEST_F(ModelOverridesTest, ReplacesParametersInLoadedAndStoredTasks) {
  using testing::ElementsAre;
  MakeOverridden(R"(
  - {field: dof_damping, of: ball, value: 2}
  - {field: dof_frictionloss, of: ball, value: [1, 2, 3]}
  - {field: jnt_stiffness, of: j, value: 4}
  - {field: geom_friction, of: g, value: [5, 6, 7]}
  - {field: geom_rgba, of: g, value: [1, 0, 0, 1]}
  - {field: site_rgba, of: s, value: 0})");
  for (const SharedModel& model : {task.model, LoadTask(task.bundle).model}) {
    EXPECT_THAT(std::span(model->dof_damping, 4), ElementsAre(0, 2, 2, 2));
    EXPECT_THAT(std::span(model->dof_frictionloss, 4), ElementsAre(0, 1, 2, 3));
    EXPECT_THAT(std::span(model->jnt_stiffness, 2), ElementsAre(4, 0));
    EXPECT_THAT(std::span(model->geom_friction, 4), ElementsAre(5, 6, 7, 1));
    EXPECT_THAT(std::span(model->geom_rgba, 4), ElementsAre(1, 0, 0, 1));
    EXPECT_THAT(std::span(model->site_rgba, 4), testing::Each(0));
  }
}

// Without an override, a force of 1 N gives the body 1 m/s in 1 s.
TEST_F(ModelOverridesTest, OverridesChangeDynamics) {
  for (const auto& [field, speed] :
       {std::pair{"dof_damping", 0.787}, {"dof_frictionloss", 0.5}, {"jnt_stiffness", 0.919}}) {
    MujocoEnvironment environment = MakeOverridden(absl::StrCat("{of: j, value: 0.5, field: ", field, "}"));
    Step(environment, 500, 1);
    EXPECT_NEAR(environment.observation()[0], speed, 0.01) << field;
  }
}

TEST_F(ModelOverridesTest, ErrorsIdentifyTheCause) {
  EXPECT_ERROR(MakeOverridden("{field: dof_damping, value: 1}"), "'field' and 'of' are required");
  EXPECT_ERROR(MakeOverridden("{field: dof_damping, of: bal, value: 1}"), "did you mean 'ball'?");
  EXPECT_ERROR(MakeOverridden("{field: dof_damping, of: j}"), "'value' has 0 values; expected 1");
  EXPECT_ERROR(MakeOverridden("{name: red, field: geom_rgba, of: g, value: [1, 0]}"),
               "task.yaml:4: model_overrides 'red': 'value' has 2 values; expected 1 or 4");
  EXPECT_ERROR(MakeOverridden("{field: dof_damping, of: j, value: -1}"), "not -1");
  EXPECT_ERROR(MakeOverridden("{field: body_mass, of: j, value: 1}"), "body_mass");
}

}  // namespace
}  // namespace okra
