description: A planar cheetah that must run at 10 m/s
model: dm_control/cheetah.xml
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: speed, read: {field: sensordata, of: torso_subtreelinvel, to: 1}}
observations:
  - {name: position, read: {field: qpos, from: 1}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: run, formula: "tolerance_linear(speed, 10, inf, 10, 0)"}
resets:
  - {name: legs, field: qpos, from: 3, within_range: true}
  # dm_control settles for 200 timesteps, but computes the first from the default pose, which makes it a free fall.
  - {name: fall_distance, field: qpos, of: rootz, centre: -0.000981}
  - {name: fall_velocity, field: qvel, of: rootz, centre: -0.0981}
settling_timesteps: 199
