description: A planar biped
model: gymnasium/walker2d_v5.xml
frame_skip: 4
time_limit: 1000
observations:
  - {name: pose, read: {field: qpos, from: 1}}
  - {name: velocity, read: {field: qvel, clip: 10}}
rewards:
  - {name: forward, measure: rate, read: {field: qpos, to: 1}}
  - {name: alive, measure: alive}
  - {name: control, measure: squares, weight: -0.001, read: {field: ctrl}}
terminations:
  - {name: height, read: {field: qpos, from: 1, to: 2}, above: 0.8, below: 2}
  - {name: pitch, read: {field: qpos, from: 2, to: 3}, above: -1, below: 1}
resets:
  - {name: pose, field: qpos, uniform: 0.005}
  - {name: velocity, field: qvel, uniform: 0.005}
