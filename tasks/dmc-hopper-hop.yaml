description: A planar leg that must get up and hop at 2 m/s
model: dm_control/hopper.xml
frame_skip: 4
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: height, read: {field: xipos, of: torso, relative_to: foot, from: 2}}
  - {name: speed, read: {field: sensordata, of: torso_subtreelinvel, to: 1}}
  - {name: toe, read: {field: sensordata, of: touch_toe}}
  - {name: heel, read: {field: sensordata, of: touch_heel}}
observations:
  - {name: position, read: {field: qpos, from: 1}}
  - {name: velocity, read: {field: qvel}}
  - {name: touch, formula: "log1p(toe), log1p(heel)"}
rewards:
  - {name: hop, formula: "tolerance(height, 0.6, 2) * tolerance_linear(speed, 2, inf, 1, 0.5)"}
resets:
  - {name: pose, field: qpos, within_range: true}
