description: A quadruped in three dimensions
model: gymnasium/ant.xml
frame_skip: 5
time_limit: 1000
contact_forces_at_reset: false # Gymnasium leaves them zero.
observations:
  - {name: pose, read: {field: qpos, from: 2}}
  - {name: velocity, read: {field: qvel}}
  - {name: contact_forces, read: {field: cfrc_ext, clip: 1}}
rewards:
  - {name: forward, measure: rate, read: {field: xpos, of: torso, to: 1}}
  - {name: alive, measure: alive}
  - {name: control, measure: squares, weight: -0.5, read: {field: ctrl}}
  - {name: contact, measure: squares, weight: -0.0005, read: {field: cfrc_ext, clip: 1}}
terminations:
  - {name: height, read: {field: qpos, from: 2, to: 3}, at_least: 0.2, at_most: 1}
resets:
  - {name: pose, field: qpos, uniform: 0.1}
  - {name: velocity, field: qvel, normal: 0.1}
