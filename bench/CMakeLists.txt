find_package(benchmark CONFIG REQUIRED)

add_executable(bench_kernels kernels.cc)
target_link_libraries(bench_kernels PRIVATE okra_policy benchmark::benchmark_main)

okra_library(learner_process learner_process.cc USES okra_base)
add_dependencies(okra_learner_process okra)

add_executable(bench_throughput throughput.cc bare_physics.cc)
target_link_libraries(bench_throughput PRIVATE okra_api okra_learner_process absl::log_initialize)

add_executable(bench_memory memory.cc)
target_link_libraries(bench_memory PRIVATE okra_learner_process)

add_executable(bench_ingest ingest.cc)
target_link_libraries(bench_ingest PRIVATE okra_actor okra_learner_process okra_mujoco absl::log_initialize)

add_executable(bench_scaling scaling.cc)
target_link_libraries(bench_scaling PRIVATE okra_training)

add_executable(bench_connections connections.cc)
target_link_libraries(bench_connections PRIVATE okra_actor okra_learner_process okra_mujoco absl::log_initialize)

add_executable(bench_own_task own_task.cc)
target_link_libraries(bench_own_task PRIVATE okra_codec okra_mujoco)
target_link_options(bench_own_task PRIVATE LINKER:--wrap=mj_step)

okra_use_precompiled_headers(bench_connections bench_ingest bench_own_task bench_throughput)

# ONNX Runtime and OpenBLAS are installed in the tests' Python environment.
cmake_path(GET OKRA_ORACLE_PYTHON PARENT_PATH python_directory)
find_library(onnx_runtime onnxruntime HINTS ${python_directory}/../lib NO_CACHE)
if(onnx_runtime)
  add_executable(bench_inference inference.cc)
  target_include_directories(bench_inference SYSTEM PRIVATE ${python_directory}/../include/onnxruntime/core/session)
  target_link_libraries(bench_inference PRIVATE okra_player benchmark::benchmark ${onnx_runtime})
endif()
find_library(openblas openblas HINTS ${python_directory}/../lib NO_CACHE)
if(openblas)
  add_executable(bench_libraries libraries.cc)
  target_compile_options(bench_libraries PRIVATE -O3 -idirafter ${python_directory}/../include)
  target_link_libraries(bench_libraries PRIVATE okra_math ${openblas})
endif()

configure_file(snapshots.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/snapshots.sh COPYONLY)
foreach(script commands fleet network options reach recovery speedup)
  configure_file(${script}.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_${script} COPYONLY)
endforeach()
configure_file(suite.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_suite @ONLY)
