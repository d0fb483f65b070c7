description: A finger that must keep a hinged body spinning
model: dm_control/finger.xml
frame_skip: 2
action_repeat: 2
time_limit: 500
update_derived_fields: true
model_overrides:
  - {name: damping, field: dof_damping, of: hinge, value: 0.03}
  - {name: hidden_target, field: site_rgba, of: target, value: 0}
  - {name: hidden_tip, field: site_rgba, of: tip, value: 0}
quantities:
  - {name: tip_offset, read: {field: sensordata, of: tip, relative_to: spinner}}
  - {name: spin, read: {field: qvel, of: hinge}}
  - {name: top, read: {field: sensordata, of: touchtop}}
  - {name: bottom, read: {field: sensordata, of: touchbottom}}
observations:
  - {name: position, read: {field: qpos, to: 2}}
  - {name: tip, formula: "tip_offset[0], tip_offset[2]"}
  - {name: velocity, read: {field: qvel}}
  - {name: touch, formula: "log1p(top), log1p(bottom)"}
rewards:
  - {name: spinning, formula: "spin <= -15"}
resets:
  - {name: pose, field: qpos, within_range: true}
max_reset_penetration: 0
