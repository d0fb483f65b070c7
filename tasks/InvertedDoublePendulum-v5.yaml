description: A two-part pole to balance on a cart
model: gymnasium/inverted_double_pendulum.xml
frame_skip: 5
time_limit: 1000
observations:
  - {name: cart, read: {field: qpos, to: 1}}
  - {name: sines, read: {field: qpos, from: 1, apply: sin}}
  - {name: cosines, read: {field: qpos, from: 1, apply: cos}}
  - {name: velocity, read: {field: qvel, clip: 10}}
  - {name: rail_force, read: {field: qfrc_constraint, to: 1, clip: 10}}
rewards:
  - {name: alive, measure: alive, weight: 10}
  - {name: drift, measure: squares, weight: -0.01, read: {field: site_xpos, of: tip, to: 1}}
  - {name: droop, measure: squares, weight: -1, read: {field: site_xpos, of: tip, from: 2, minus: 2}}
  - {name: lower_spin, measure: squares, weight: -0.001, read: {field: qvel, from: 1, to: 2}}
  - {name: upper_spin, measure: squares, weight: -0.005, read: {field: qvel, from: 2}}
terminations:
  - {name: height, read: {field: site_xpos, of: tip, from: 2}, above: 1}
resets:
  - {name: pose, field: qpos, uniform: 0.1}
  - {name: velocity, field: qvel, normal: 0.1}
