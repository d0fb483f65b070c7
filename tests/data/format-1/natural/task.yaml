description: "A puck that follows a goal"
model: "model/slider.xml"
frame_skip: 2
time_limit: 20
observations:
  - {name: "miss", noise: 0.01}
  - {name: "velocity", read: {field: qvel, clip: 5}}
rewards:
  - {name: "distance", weight: -1, formula: "(1 + stage) * miss.norm"}
  - {name: "effort", measure: squares, read: {field: ctrl}, weight: -0.01, limit: 1}
terminations:
  - {name: "lost", read: {field: qpos}, above: -9, below: 9}
resets:
  - {name: "position", field: qpos, uniform: [1]}
settings:
  batch: 256
  horizon: 64
  lock_step: true
  centres: 16
action_scale: 3
history: 2
goals:
  - {name: "target", uniform: [0.5], every: 1}
quantities:
  - {name: "miss", read: {field: qpos, of: "x", relative_to: "target"}}
success: "miss.norm < 0.2"
randomise:
  mass: [0.9, 1.1]
  delay: [0, 0.05]
  pushes:
    force: 0.5
changes: [500]
