description: A pole to balance on a cart
model: gymnasium/inverted_pendulum.xml
frame_skip: 2
time_limit: 1000
observations:
  - {name: pose, read: {field: qpos}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: alive, measure: alive}
terminations:
  - {name: angle, read: {field: qpos, from: 1, to: 2}, at_least: -0.2, at_most: 0.2}
resets:
  - {name: pose, field: qpos, uniform: 0.01}
  - {name: velocity, field: qvel, uniform: 0.01}
