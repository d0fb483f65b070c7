# Real Gymnasium, ONNX Runtime and TensorBoard, which okra is tested against, and the script checkers.
# `./run test` creates it in .envs/test.
# It stands apart because ONNX Runtime and gRPC need different versions of Abseil.
name: okra-test
channels:
  - conda-forge
dependencies:
  - python=3.14
  - onnxruntime-cpp=1.24=*_cpu # for a benchmark
  - openblas=0.3.34 # likewise
  - ruff=0.16
  - shellcheck=0.11
  - pip
  - pip:
      - mujoco-core==4.2.0
      - gymnasium==1.4.0
      - glfw==2.* # Gymnasium's MuJoCo tasks import this and imageio
      - imageio==2.39.*
      - dm-env==2.* # dm_control imports this, lxml and scipy; CMake downloads dm_control itself
      - lxml==6.*
      - scipy==1.18.*
      - onnx==1.24.*
      - onnxruntime==1.32.*
      - tensorboard==2.22.*
      - mypy==2.5.*
