description: A cart that must swing its pole up and balance it
model: dm_control/cartpole.xml
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: cart, read: {field: qpos, of: slider}}
  - {name: cosine, read: {field: xmat, of: pole_1, from: 8}}
  - {name: spin, read: {field: qvel, of: hinge_1}}
  - {name: control, read: {field: ctrl}}
observations:
  - {name: cart}
  - {name: cosine}
  - {name: sine, read: {field: xmat, of: pole_1, from: 2, to: 3}}
  - {name: velocity, read: {field: qvel}}
rewards:
  - name: balance
    formula: >-
      (1 + cosine) / 2 * (1 + tolerance(cart, 0, 0, 2)) / 2 * (1 + tolerance(spin, 0, 0, 5)) / 2
      * (4 + tolerance_quadratic(control, 0, 0, 1, 0)) / 5
resets:
  - {name: pose, field: qpos, centre: [0, 3.141592653589793], normal: 0.01}
  - {name: velocity, field: qvel, normal: 0.01}
