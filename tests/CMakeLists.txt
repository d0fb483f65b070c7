find_package(GTest CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)

set(OKRA_ORACLE_PYTHON python3 CACHE STRING "A Python with gymnasium and mujoco, as in tests/environment.yml")

okra_library(test_support support/assets.cc support/fixtures.cc USES okra_rollout GTest::gmock GTest::gtest_main ZLIB::ZLIB)
target_compile_definitions(okra_test_support PUBLIC OKRA_TEST_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}"
                                                    OKRA_ORACLE_PYTHON="${OKRA_ORACLE_PYTHON}")

# The integration tests call the toolchain's openssl and curl.
cmake_path(GET CMAKE_COMMAND PARENT_PATH toolchain_directory)

# okra_test(DIRECTORY LIBRARIES...) adds the executable NAME_tests, where NAME is the last component of DIRECTORY.
add_custom_target(test_executables)
function(okra_test directory)
  cmake_path(GET directory FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cc)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE okra_test_support ${ARGN})
  target_compile_options(${name}_tests PRIVATE -O1)
  add_dependencies(test_executables ${name}_tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 180 ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${toolchain_directory})
endfunction()

okra_test(common/base okra_base)
okra_test(common/math okra_math)
okra_test(common/policy okra_policy)
okra_test(common/rollout okra_codec okra_mujoco)
okra_test(common/config okra_config okra_mujoco)
okra_test(common/codec okra_codec)
okra_test(environments/mujoco okra_mujoco)
target_compile_definitions(mujoco_tests PRIVATE OKRA_DM_CONTROL_DIRECTORY="${dm_control_directory}")
okra_test(learner/algorithm okra_training)
okra_test(learner/training okra_training)
okra_test(learner/metrics okra_metrics)
okra_test(learner/service okra_service okra_actor)
okra_test(learner/run okra_run okra_actor)
okra_test(actor okra_actor)
okra_test(fuzz okra_run okra_mujoco)

# These run the okra binary as real processes, over real sockets.
okra_test(integration okra_api)
target_sources(integration_tests PRIVATE support/okra_process.cc)
add_library(resolver_stub MODULE support/resolver_stub.cc)
target_compile_options(resolver_stub PRIVATE -fno-sanitize=all)
target_link_options(resolver_stub PRIVATE -fno-sanitize=all)
string(REPLACE "," "_" sanitizer_names "${OKRA_SANITIZE}") # A comma would split the generator expression.
target_compile_definitions(integration_tests PRIVATE OKRA_RESOLVER_STUB="$<TARGET_FILE:resolver_stub>"
                                                     $<$<BOOL:${sanitizer_names}>:OKRA_SANITIZED>)
add_dependencies(integration_tests okra resolver_stub)

add_test(NAME Race.Rules COMMAND ${OKRA_ORACLE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/bench/race_test.py)
set_tests_properties(Race.Rules PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench/race TIMEOUT 60)

add_test(NAME Bench.Suite COMMAND ${OKRA_ORACLE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/bench/suite_test.py)
set_tests_properties(Bench.Suite PROPERTIES TIMEOUT 120
                     ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/bench/suite;OKRA_BUILD=${PROJECT_BINARY_DIR}")

add_test(NAME Ci.Layers COMMAND ${OKRA_ORACLE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/ci/check_layers_test.py)
set_tests_properties(Ci.Layers PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/.ci TIMEOUT 60)

foreach(suite algorithm_variant export tutorial visualisation)
  add_test(NAME Tools.${suite} COMMAND ${OKRA_ORACLE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tools/${suite}_test.py)
  set_tests_properties(Tools.${suite} PROPERTIES TIMEOUT 300
                       ENVIRONMENT "OKRA_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}"
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${toolchain_directory})
endforeach()
# Built here too, so that clang-tidy has its compile command.
add_executable(controller inference/controller.cc)
target_link_libraries(controller PRIVATE okra_player)
