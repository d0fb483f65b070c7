description: An arm on position servos that follows a moving goal
model: arm.xml
keyframe: home
frame_skip: 5
time_limit: 200
goals:
  - {name: target, centre: [0.35, 0, 0.3], uniform: [0.12, 0.25, 0.15], speed: 0.15, marker: ball}
quantities:
  - {name: miss, read: {field: site_xpos, of: tip, relative_to: target}}
observations:
  - {name: target}
  - {name: miss}
  - {name: pose, read: {field: qpos}, noise: 0.002}
  - {name: motion, read: {field: qvel}, noise: 0.02}
rewards:
  - {name: distance, formula: "-miss.norm"}
  - {name: smooth, measure: squares, weight: -0.01, read: {field: action_change}}
success: "miss.norm < 0.03"
resets:
  - {name: pose, field: qpos, uniform: 0.2}
randomise:
  mass: [0.8, 1.2]
  gains: [0.9, 1.1]
