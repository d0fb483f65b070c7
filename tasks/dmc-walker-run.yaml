description: A planar biped that must get up and run at 8 m/s
model: dm_control/walker.xml
frame_skip: 10
action_repeat: 2
time_limit: 500
update_derived_fields: true
quantities:
  - {name: rotations, read: {field: xmat}}
  - {name: height, read: {field: xpos, of: torso, from: 2}}
  - {name: speed, read: {field: sensordata, of: torso_subtreelinvel, to: 1}}
  - {name: standing, formula: "(3 * tolerance(height, 1.2, inf, 0.6) + (1 + rotations[8]) / 2) / 4"}
observations:
  - name: orientations # The elements xx and xz of each body's rotation matrix.
    formula: >-
      rotations[0], rotations[2], rotations[9], rotations[11], rotations[18], rotations[20], rotations[27],
      rotations[29], rotations[36], rotations[38], rotations[45], rotations[47], rotations[54], rotations[56]
  - {name: height}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: run, formula: "standing * (1 + 5 * tolerance_linear(speed, 8, inf, 4, 0.5)) / 6"}
resets:
  - {name: pose, field: qpos, within_range: true}
