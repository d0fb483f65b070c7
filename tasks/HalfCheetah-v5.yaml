description: A planar two-legged runner that cannot fall
model: gymnasium/half_cheetah.xml
frame_skip: 5
time_limit: 1000
observations:
  - {name: pose, read: {field: qpos, from: 1}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: forward, measure: rate, read: {field: qpos, to: 1}}
  - {name: control, measure: squares, weight: -0.1, read: {field: ctrl}}
resets:
  - {name: pose, field: qpos, uniform: 0.1}
  - {name: velocity, field: qvel, normal: 0.1}
