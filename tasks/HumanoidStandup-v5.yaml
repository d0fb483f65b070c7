description: A humanoid that must get up from the floor
model: gymnasium/humanoidstandup.xml
frame_skip: 5
time_limit: 1000
contact_forces_at_reset: false # Gymnasium leaves them zero.
observations:
  - {name: pose, read: {field: qpos, from: 2}}
  - {name: velocity, read: {field: qvel}}
  - {name: inertias, read: {field: cinert}}
  - {name: body_velocities, read: {field: cvel}}
  - {name: actuator_forces, read: {field: qfrc_actuator, from: 6}}
  - {name: contact_forces, read: {field: cfrc_ext}}
rewards:
  - {name: height, measure: sum, weight: 333.3333333333333, read: {field: qpos, from: 2, to: 3}}
  - {name: alive, measure: alive}
  - {name: control, measure: squares, weight: -0.1, read: {field: ctrl}}
  - {name: contact, measure: squares, weight: -5e-7, limit: 10, read: {field: cfrc_ext}}
resets:
  - {name: pose, field: qpos, uniform: 0.01}
  - {name: velocity, field: qvel, uniform: 0.01}
