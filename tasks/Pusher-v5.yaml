description: A seven-joint arm that must push a cylinder to a goal
model: gymnasium/pusher_v5.xml
frame_skip: 5
time_limit: 100
observations:
  - {name: pose, read: {field: qpos, to: 7}}
  - {name: velocity, read: {field: qvel, to: 7}}
  - {name: hand, read: {field: xpos, of: tips_arm}}
  - {name: object, read: {field: xpos, of: object}}
  - {name: goal, read: {field: xpos, of: goal}}
rewards:
  - {name: distance, measure: norm, weight: -1, read: {field: xpos, of: object, relative_to: goal}}
  - {name: reach, measure: norm, weight: -0.5, read: {field: xpos, of: object, relative_to: tips_arm}}
  - {name: control, measure: squares, weight: -0.1, read: {field: ctrl}}
resets:
  - {name: object, field: qpos, from: 7, to: 9, centre: [-0.15, 0], uniform: [0.15, 0.2], longer_than: 0.17}
  - {name: velocity, field: qvel, to: 7, uniform: 0.005}
