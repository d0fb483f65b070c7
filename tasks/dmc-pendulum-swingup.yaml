description: A pendulum with a weak motor, rewarded only while it is upright
model: dm_control/pendulum.xml
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: cosine, read: {field: xmat, of: pole, from: 8}}
observations:
  - {name: cosine}
  - {name: sine, read: {field: xmat, of: pole, from: 2, to: 3}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: upright, formula: "tolerance(cosine, cos(8 * pi / 180), 1)"}
resets:
  - {name: pose, field: qpos, within_range: true}
