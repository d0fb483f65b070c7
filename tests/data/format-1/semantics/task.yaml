model: "model/slider.xml"
time_limit: 50
observations:
  - {name: "position", read: {field: centre_of_mass, to: 1}}
  - {name: "velocity", read: {field: qvel}}
  - {name: "force", read: {field: cfrc_ext, of: "puck", from: 3, to: 4}}
rewards:
  - {name: "distance", measure: norm, read: {field: qpos}, weight: -1}
resets:
  - {name: "position", field: qpos, uniform: [1]}
settings:
  batch: 256
  horizon: 64
  window: 1
  lock_step: true
  centres: 4
randomise:
  pushes:
    force: 1
    every: 0.5
name: "slider"
