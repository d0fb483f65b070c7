description: A ball among four rooms, whose unseen goal moves after 500,000 steps
model: rooms.xml
frame_skip: 5
time_limit: 100
changes: [500k]
quantities:
  - {name: place, read: {field: qpos}}
  - {name: miss, formula: "place[0] - 0.65, place[1] - (stage == 0 ? 0.65 : -0.65)"}
observations:
  - {name: place}
  - {name: velocity, read: {field: qvel}}
rewards:
  - {name: home, formula: "miss.norm < 0.2"}
success: "miss.norm < 0.2"
resets:
  - {name: place, field: qpos, uniform: 0.9}
