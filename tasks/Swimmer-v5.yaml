description: Three links in a viscous fluid
model: gymnasium/swimmer.xml
frame_skip: 4
time_limit: 1000
observations:
  - {name: pose, read: {field: qpos, from: 2}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: forward, measure: rate, read: {field: qpos, to: 1}}
  - {name: control, measure: squares, weight: -0.0001, read: {field: ctrl}}
resets:
  - {name: pose, field: qpos, uniform: 0.1}
  - {name: velocity, field: qvel, uniform: 0.1}
