# Sets dm_control_directory to a directory that holds the dm_control wheel's files. environment.yml cannot list the
# package, because pip would also install its dependencies, some of which have no wheels for current Python versions.
set(dm_control_version 1.0.54)
set(dm_control_metadata dm_control-${dm_control_version}.dist-info)
set(dm_control_directory ${OKRA_SITE_PACKAGES})
if(NOT EXISTS ${dm_control_directory}/${dm_control_metadata})
  set(dm_control_directory ${PROJECT_BINARY_DIR}/wheels/dm_control-${dm_control_version})
endif()
if(NOT EXISTS ${dm_control_directory}/${dm_control_metadata})
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  message(STATUS "Downloading dm_control ${dm_control_version}")
  # The rename keeps an interrupted installation from being taken for a complete one.
  file(REMOVE_RECURSE ${dm_control_directory} ${dm_control_directory}.partial)
  execute_process(COMMAND ${Python3_EXECUTABLE} -m pip install --quiet --no-deps --no-compile --only-binary :all:
                          --target ${dm_control_directory}.partial dm_control==${dm_control_version}
                  RESULT_VARIABLE pip_result ERROR_VARIABLE pip_error)
  if(NOT pip_result EQUAL 0)
    message(FATAL_ERROR "pip could not download dm_control ${dm_control_version}; for an offline build, install it "
                        "with --no-deps in ${OKRA_SITE_PACKAGES}\n${pip_error}")
  endif()
  file(RENAME ${dm_control_directory}.partial ${dm_control_directory})
endif()
