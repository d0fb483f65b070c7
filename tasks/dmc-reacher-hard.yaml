description: A two-joint arm, rewarded only while it touches a small target
model: dmc_reacher.xml
action_repeat: 2
time_limit: 500
update_derived_fields: true
model_overrides:
  - {name: hidden_target, field: geom_rgba, of: target, value: 0}
goals:
  - {name: target, centre: [0, 0], radius: [0.05, 0.2], marker: marker}
quantities:
  - {name: offset, read: {field: xpos, of: marker, relative_to: finger, to: 2}}
observations:
  - {name: position, read: {field: qpos}}
  - {name: offset}
  - {name: velocity, read: {field: qvel}}
rewards: # The bound is the sum of the target's and the finger's radii.
  - {name: touching, formula: "tolerance(offset.norm, 0, 0.025)"}
resets:
  - {name: pose, field: qpos, within_range: true}
