cmake_minimum_required(VERSION 3.28)
project(okra VERSION 0.1.0 LANGUAGES C CXX)

option(OKRA_TESTS "Build the tests and benchmarks" ON)
option(OKRA_WERROR "Treat compiler warnings as errors" OFF)
set(OKRA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# The inference library is shared, and is made of the static ones. Executables take the same flag, so that they can use
# the same precompiled headers.
add_compile_options(-fPIC -fno-semantic-interposition)
# A seed gives the same start states as it did in the release that stored a policy: GCC 16 has another algorithm.
add_compile_definitions(_GLIBCXX_USE_OLD_GENERATE_CANONICAL)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree is laid out like an installation: bin/ and share/okra/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(absl CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(Eigen3 5 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(muparser CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
if(NOT OKRA_SITE_PACKAGES)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  set(OKRA_SITE_PACKAGES ${Python3_SITELIB} CACHE PATH "The directory that holds the mujoco-core and gymnasium wheels")
endif()
include(cmake/mujoco.cmake)
include(cmake/dm_control.cmake)

if(OKRA_SANITIZE)
  # Abseil and protobuf change their layouts under these macros, and their libraries were built without.
  add_compile_options(-fsanitize=${OKRA_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -U__SANITIZE_ADDRESS__
                      -U__SANITIZE_THREAD__)
  add_compile_options(-U__has_feature) # The other macro with which they, and MuJoCo, detect a sanitizer.
  # The vptr check opens a pipe, which fails in the model compiler's child process, where RLIMIT_NOFILE is 0.
  add_compile_options(-fno-sanitize=vptr)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON) # Some targets have other sanitizer flags.
  add_link_options(-fsanitize=${OKRA_SANITIZE})
endif()

include(cmake/targets.cmake)
add_subdirectory(proto)

add_compile_options(-Wall -Wextra $<$<BOOL:${OKRA_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR})

add_subdirectory(common)
add_subdirectory(environments)
add_subdirectory(actor)
add_subdirectory(learner)
add_subdirectory(tools)
add_subdirectory(inference)
add_subdirectory(api)
add_subdirectory(cli)
add_subdirectory(tasks)

if(OKRA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
