description: A humanoid that must run without falling
model: gymnasium/humanoid.xml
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
  - {name: forward, measure: rate, weight: 1.25, read: {field: centre_of_mass, to: 1}}
  - {name: alive, measure: alive, weight: 5}
  - {name: control, measure: squares, weight: -0.1, read: {field: ctrl}}
  - {name: contact, measure: squares, weight: -5e-7, limit: 10, read: {field: cfrc_ext}}
terminations:
  - {name: height, read: {field: qpos, from: 2, to: 3}, above: 1, below: 2}
resets:
  - {name: pose, field: qpos, uniform: 0.01}
  - {name: velocity, field: qvel, uniform: 0.01}
