description: The same cart, rewarded only while it is centred and its pole is upright
extends: dmc-cartpole-swingup
without: [quantities.spin, quantities.control]
rewards:
  - {name: balance, formula: "tolerance(cart, -0.25, 0.25) * tolerance(cosine, 0.995, 1)"}
