description: A cup that must catch a ball on a string
model: dm_control/ball_in_cup.xml
frame_skip: 10
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: offset, read: {field: site_xpos, of: target, relative_to: ball}}
observations:
  - {name: position, read: {field: qpos}}
  - {name: velocity, read: {field: qvel}}
rewards: # The bound is the target's half-width minus the ball's radius.
  - {name: caught, formula: "abs(offset[0]) < 0.025 && abs(offset[2]) < 0.025"}
resets:
  - {name: ball, field: qpos, from: 2, centre: [0, 0.35], uniform: [0.2, 0.15]}
max_reset_penetration: 0
