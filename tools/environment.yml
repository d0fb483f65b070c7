# What `okra render` loads and runs. `./run render` and `./run test` create it in .envs/render.
name: okra-render
channels:
  - conda-forge
dependencies:
  - libegl=1.7
  - mesa-llvmpipe=26
  - ffmpeg
