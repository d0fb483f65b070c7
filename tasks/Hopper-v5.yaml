description: A planar one-legged hopper
model: gymnasium/hopper.xml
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
  - {name: height, read: {field: qpos, from: 1, to: 2}, above: 0.7}
  - {name: pitch, read: {field: qpos, from: 2, to: 3}, above: -0.2, below: 0.2}
  - {name: pose, read: {field: qpos, from: 2}, above: -100, below: 100}
  - {name: velocity, read: {field: qvel}, above: -100, below: 100}
resets:
  - {name: pose, field: qpos, uniform: 0.005}
  - {name: velocity, field: qvel, uniform: 0.005}
