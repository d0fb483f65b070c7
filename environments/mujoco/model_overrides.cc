#include "environments/mujoco/model_overrides.h"

#include <memory>

#include "environments/mujoco/task_key_error.h"

namespace okra {
namespace {

template <typename Element>
void AssignOverrideValues(const v1::ModelOverride& spec, Element* elements, int element_count) {
  if (spec.value_size() != 1 && spec.value_size() != element_count) {
    throw Error("'value' has ", spec.value_size(), " values; expected ", element_count == 1 ? "" : "1 or ",
                element_count);
  }
  for (int i = 0; i < element_count; ++i) elements[i] = static_cast<Element>(spec.value(i % spec.value_size()));
}

void ApplyModelOverride(const v1::ModelOverride& spec, mjModel& m) {
  if (!spec.has_field() || !spec.has_of()) throw Error("'field' and 'of' are required");
  const auto assign_row = [&](auto* field, mjtObj type, int width) {
    AssignOverrideValues(spec, field + int64_t{width} * GetObjectId(m, type, spec.of()), width);
  };
  const auto assign_dofs = [&](double* field) {
    const int joint = GetObjectId(m, mjOBJ_JOINT, spec.of());
    const int end = joint + 1 < m.njnt ? m.jnt_dofadr[joint + 1] : static_cast<int>(m.nv);
    AssignOverrideValues(spec, field + m.jnt_dofadr[joint], end - m.jnt_dofadr[joint]);
  };
  // clang-format off
  switch (spec.field()) {
    case v1::ModelOverride::DOF_DAMPING: assign_dofs(m.dof_damping); break;
    case v1::ModelOverride::DOF_FRICTIONLOSS: assign_dofs(m.dof_frictionloss); break;
    case v1::ModelOverride::JNT_STIFFNESS: assign_row(m.jnt_stiffness, mjOBJ_JOINT, 1); break;
    case v1::ModelOverride::GEOM_FRICTION: assign_row(m.geom_friction, mjOBJ_GEOM, 3); break;
    case v1::ModelOverride::GEOM_RGBA: assign_row(m.geom_rgba, mjOBJ_GEOM, 4); break;
    case v1::ModelOverride::SITE_RGBA: assign_row(m.site_rgba, mjOBJ_SITE, 4); break;
  }
  // clang-format on
}

}  // namespace

SharedModel ApplyModelOverrides(const v1::Task& task, const SharedModel& model) {
  if (task.model_overrides().empty()) return model;
  mjModel* copy = nullptr;
  CallMujoco([&] { copy = mj_copyModel(nullptr, model.get()); });
  SharedModel overridden(copy, mj_deleteModel);
  BindEach("model_overrides", task.model_overrides(), [&](const auto& spec) { ApplyModelOverride(spec, *copy); });
  return overridden;
}

}  // namespace okra
