description: A double pendulum, driven at its elbow, that must swing up
model: dm_control/acrobot.xml
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: upper, read: {field: xmat, of: upper_arm}}
  - {name: lower, read: {field: xmat, of: lower_arm}}
  - {name: offset, read: {field: site_xpos, of: target, relative_to: tip}}
observations:
  - {name: sines, formula: "upper[2], lower[2]"}
  - {name: cosines, formula: "upper[8], lower[8]"}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: reach, formula: "tolerance(offset.norm, 0, 0.2, 1)"} # The target's radius is 0.2.
resets:
  - {name: pose, field: qpos, within_range: true}
