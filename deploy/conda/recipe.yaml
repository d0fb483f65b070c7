# rattler-build build --recipe deploy/conda --channel conda-forge
context:
  version: 0.1.0

package:
  name: okra
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    - unset PIP_NO_INDEX # conda-forge has no MuJoCo 4, so the package bundles the wheel's library.
    - $BUILD_PREFIX/bin/python -m pip install --no-deps --target wheels $(grep -oE '[a-z-]+==[0-9.]+' environment.yml)
    - cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DOKRA_TESTS=OFF -DOKRA_SITE_PACKAGES=$PWD/wheels
      -DPython3_EXECUTABLE=$BUILD_PREFIX/bin/python
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build --strip

requirements: # The versions are those of environment.yml.
  build:
    - gxx_linux-64 16.2.*
    - cmake
    - ninja
    - python 3.15.*
    - pip
  host:
    - libgrpc 1.83.*
    - libprotobuf 7.35.*
    - libabseil 20260526.*
    - eigen 5.0.*
    - muparser 2.3.*
    - libhwy 1.4.*
    - tbb-devel 2023.1.*
    - cli11 2.7.*
    - openssl 3.*
    - prometheus-cpp 1.3.*
    - yaml-cpp 0.8.*
    - zstd 1.5.*
    - zlib 1.3.*

tests:
  - script:
      - okra --version | grep -F "okra ${{ version }} "
      - okra check Arm

about:
  summary: Trains option-critic agents with kernel policies on MuJoCo tasks
