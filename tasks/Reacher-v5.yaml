description: A two-joint arm that must touch a target
model: gymnasium/reacher.xml
frame_skip: 2
time_limit: 50
observations:
  - {name: cosines, read: {field: qpos, to: 2, apply: cos}}
  - {name: sines, read: {field: qpos, to: 2, apply: sin}}
  - {name: target, read: {field: qpos, from: 2}}
  - {name: velocity, read: {field: qvel, to: 2}}
  - {name: offset, read: {field: xpos, of: fingertip, relative_to: target, to: 2}}
rewards:
  - {name: distance, measure: norm, weight: -1, read: {field: xpos, of: fingertip, relative_to: target}}
  - {name: control, measure: squares, weight: -1, read: {field: ctrl}}
resets:
  - {name: pose, field: qpos, to: 2, uniform: 0.1}
  - {name: target, field: qpos, from: 2, uniform: 0.2, shorter_than: 0.2, replace: true}
  - {name: velocity, field: qvel, to: 2, uniform: 0.005}
