#include "environments/mujoco/fields.h"

#include <array>
#include <utility>

#include "environments/mujoco/model.h"

namespace okra {
namespace {

using ObjectName = std::optional<std::string>;
using Field = v1::Quantity;

// Resolves a field that has `width` elements per body or site. Without `object_name`, it omits the world body's row.
FieldAccessor ResolveRows(const double* field, int64_t width, mjtObj type, const ObjectName& object_name,
                          const mjModel& model) {
  if (object_name) return {.stored = ConstSpan(field + width * GetObjectId(model, type, *object_name), width)};
  if (type == mjOBJ_SITE) return {.stored = ConstSpan(field, width * model.nsite)};
  return {.stored = ConstSpan(field + width, width * (model.nbody - 1))};
}

// The layout of a field of `size` elements, in which `count` objects have slices that start at `addresses`.
struct FieldLayout {
  [[nodiscard]] FieldAccessor Resolve(const double* field, const ObjectName& object_name, const mjModel& model) const {
    if (!object_name) return {.stored = ConstSpan(field, size)};
    const int id = GetObjectId(model, type, *object_name);
    return {.stored = ConstSpan(field + addresses[id], field + (id + 1 < count ? addresses[id + 1] : size))};
  }

  mjtObj type;
  int64_t count;
  const int* addresses;
  int64_t size;
};

std::pair<mjtObj, int> FindBodyOrSite(const std::string& name, const mjModel& model) {
  const int site = mj_name2id(&model, mjOBJ_SITE, name.c_str());
  if (site >= 0 && mj_name2id(&model, mjOBJ_BODY, name.c_str()) < 0) return {mjOBJ_SITE, site};
  return {mjOBJ_XBODY, GetObjectId(model, mjOBJ_BODY, name)};
}

// `offset` is 0 for the angular velocity and 3 for the linear one.
FieldAccessor ResolveVelocity(int offset, const ObjectName& object_name, const SymbolTable& symbols) {
  if (!object_name) throw Error("'of' is not set; a velocity field requires a body or site name");
  return {
      .stored = {},
      .compute = [offset, object = FindBodyOrSite(*object_name, *symbols.model), m = symbols.model, d = symbols.data] {
        std::array<double, 6> spatial_velocity{};
        mj_objectVelocity(m, d, object.first, object.second, spatial_velocity.data(), 0);
        return Eigen::Vector3d(&spatial_velocity.at(offset));
      }};
}

// Static bodies and mocap bodies, such as goal markers, belong to no kinematic tree.
FieldAccessor ResolveCentreOfMass(const SymbolTable& symbols) {
  const mjModel* m = symbols.model;
  const Eigen::Map<const Eigen::ArrayXi> trees(m->body_treeid, m->nbody);
  const Eigen::VectorXd body_mask = (trees >= (symbols.centre_of_mass_includes_static_bodies ? -1 : 0)).cast<double>();
  return {.stored = {}, .compute = [m, d = symbols.data, body_mask, masses = body_mask]() mutable -> Eigen::Vector3d {
            masses = body_mask.cwiseProduct(Eigen::Map<const Eigen::VectorXd>(m->body_mass, m->nbody));
            return Eigen::Map<const Eigen::Matrix3Xd>(d->xipos, 3, m->nbody).lazyProduct(masses) / masses.sum();
          }};
}

FieldAccessor ResolveGlobalField(Field::Field field, const ObjectName& object_name, const SymbolTable& symbols) {
  if (object_name) throw Error("'of' is '", *object_name, "', but this field does not accept 'of'");
  if (field == Field::CENTRE_OF_MASS) return ResolveCentreOfMass(symbols);
  return {.stored = {},
          .compute = [m = symbols.model]() -> Eigen::Vector3d { return Eigen::Vector3d(m->opt.gravity).normalized(); }};
}

FieldAccessor ResolveActivations(const ObjectName& object_name, const mjModel& m, const mjData& d) {
  if (m.na == 0) throw Error("no actuator of the model has an activation");
  if (!object_name) return {.stored = ConstSpan(d.act, m.na)};
  const int id = GetObjectId(m, mjOBJ_ACTUATOR, *object_name);
  if (m.actuator_actnum[id] == 0) throw Error("the actuator '", *object_name, "' has no activation");
  return {.stored = ConstSpan(d.act + m.actuator_actadr[id], m.actuator_actnum[id])};
}

}  // namespace

FieldAccessor ResolveField(Field::Field field, const ObjectName& object_name, const SymbolTable& symbols) {
  const mjModel& m = *symbols.model;
  const mjData& d = *symbols.data;
  const FieldLayout positions{.type = mjOBJ_JOINT, .count = m.njnt, .addresses = m.jnt_qposadr, .size = m.nq};
  const FieldLayout dofs{.type = mjOBJ_JOINT, .count = m.njnt, .addresses = m.jnt_dofadr, .size = m.nv};
  const FieldLayout controls{
      .type = mjOBJ_ACTUATOR, .count = m.nactuator, .addresses = m.actuator_ctrladr, .size = m.nu};
  const FieldLayout outputs{
      .type = mjOBJ_ACTUATOR, .count = m.nactuator, .addresses = m.actuator_outadr, .size = m.nout};
  const FieldLayout sensors{.type = mjOBJ_SENSOR, .count = m.nsensor, .addresses = m.sensor_adr, .size = m.nsensordata};
  // clang-format off
  switch (field) {
    case Field::QPOS: return positions.Resolve(d.qpos, object_name, m);
    case Field::QVEL: return dofs.Resolve(d.qvel, object_name, m);
    case Field::QACC: return dofs.Resolve(d.qacc, object_name, m);
    case Field::QFRC_ACTUATOR: return dofs.Resolve(d.qfrc_actuator, object_name, m);
    case Field::QFRC_CONSTRAINT: return dofs.Resolve(d.qfrc_constraint, object_name, m);
    case Field::CTRL: return controls.Resolve(d.ctrl, object_name, m);
    case Field::ACT: return ResolveActivations(object_name, m, d);
    case Field::ACTION: return controls.Resolve(symbols.action, object_name, m);
    case Field::ACTION_CHANGE: return controls.Resolve(symbols.action_change, object_name, m);
    case Field::ACTUATOR_FORCE: return outputs.Resolve(d.actuator_force, object_name, m);
    case Field::ACTUATOR_LENGTH: return outputs.Resolve(d.actuator_length, object_name, m);
    case Field::ACTUATOR_VELOCITY: return outputs.Resolve(d.actuator_velocity, object_name, m);
    case Field::SENSORDATA: return sensors.Resolve(d.sensordata, object_name, m);
    case Field::XPOS: return ResolveRows(d.xpos, 3, mjOBJ_BODY, object_name, m);
    case Field::XIPOS: return ResolveRows(d.xipos, 3, mjOBJ_BODY, object_name, m);
    case Field::XQUAT: return ResolveRows(d.xquat, 4, mjOBJ_BODY, object_name, m);
    case Field::XMAT: return ResolveRows(d.xmat, 9, mjOBJ_BODY, object_name, m);
    case Field::CINERT: return ResolveRows(d.cinert, 10, mjOBJ_BODY, object_name, m);
    case Field::CVEL: return ResolveRows(d.cvel, 6, mjOBJ_BODY, object_name, m);
    case Field::CFRC_EXT: return ResolveRows(d.cfrc_ext, 6, mjOBJ_BODY, object_name, m);
    case Field::SITE_XPOS: return ResolveRows(d.site_xpos, 3, mjOBJ_SITE, object_name, m);
    case Field::SITE_XMAT: return ResolveRows(d.site_xmat, 9, mjOBJ_SITE, object_name, m);
    case Field::ANGULAR_VELOCITY: return ResolveVelocity(0, object_name, symbols);
    case Field::LINEAR_VELOCITY: return ResolveVelocity(3, object_name, symbols);
    case Field::CENTRE_OF_MASS: case Field::GRAVITY: break;
  }
  // clang-format on
  return ResolveGlobalField(field, object_name, symbols);
}

std::vector<Eigen::Index> FindQuaternions(Field::Field field, const FieldAccessor& source, const SymbolTable& symbols) {
  const mjModel& m = *symbols.model;
  std::vector<Eigen::Index> offsets;
  if (field == Field::XQUAT) {
    for (Eigen::Index offset = 0; offset < source.size(); offset += 4) offsets.push_back(offset);
  }
  for (int joint = 0; field == Field::QPOS && joint < m.njnt; ++joint) {
    if (m.jnt_type[joint] != mjJNT_BALL && m.jnt_type[joint] != mjJNT_FREE) continue;
    const Eigen::Index offset =
        symbols.data->qpos + m.jnt_qposadr[joint] + (m.jnt_type[joint] == mjJNT_FREE ? 3 : 0) - source.stored.data();
    if (offset >= 0 && offset < source.size()) offsets.push_back(offset);
  }
  return offsets;
}

void RecordRead(Field::Field field, const ObjectName& object_name, SymbolTable& symbols) {
  symbols.reads_contact_forces |= field == Field::CFRC_EXT;
  if (field != Field::SENSORDATA) return;
  if (object_name) symbols.used_sensor_ids.insert(GetObjectId(*symbols.model, mjOBJ_SENSOR, *object_name));
  for (int sensor = 0; !object_name && sensor < symbols.model->nsensor; ++sensor)
    symbols.used_sensor_ids.insert(sensor);
}

const double* GetFrameRotation(const std::string& name, const SymbolTable& symbols) {
  const auto [type, id] = FindBodyOrSite(name, *symbols.model);
  return (type == mjOBJ_SITE ? symbols.data->site_xmat : symbols.data->xmat) + 9 * int64_t{id};
}

}  // namespace okra
