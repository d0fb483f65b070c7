# The benchmark tasks' models come from the gymnasium and dm_control packages, with their licences.
file(GLOB licence ${OKRA_SITE_PACKAGES}/gymnasium-*.dist-info/licenses/LICENSE)
if(NOT licence)
  message(FATAL_ERROR "gymnasium is not installed in ${OKRA_SITE_PACKAGES}; set OKRA_SITE_PACKAGES")
endif()

set(task_directory ${PROJECT_BINARY_DIR}/share/okra/tasks)
configure_file(${licence} ${task_directory}/gymnasium/LICENSE COPYONLY)
file(GLOB tasks CONFIGURE_DEPENDS *.yaml *.xml)
foreach(task IN LISTS tasks)
  configure_file(${task} ${task_directory}/ COPYONLY)
  file(STRINGS ${task} model REGEX "^model: gymnasium/")
  if(model MATCHES "gymnasium/(.*)")
    configure_file(${OKRA_SITE_PACKAGES}/gymnasium/envs/mujoco/assets/${CMAKE_MATCH_1}
                   ${task_directory}/gymnasium/ COPYONLY)
  endif()
endforeach()

set(suite ${dm_control_directory}/dm_control/suite)
foreach(model acrobot ball_in_cup cartpole cheetah finger hopper pendulum reacher walker
              common/materials common/skybox common/visual)
  configure_file(${suite}/${model}.xml ${task_directory}/dm_control/${model}.xml COPYONLY)
endforeach()
file(COPY ${dm_control_directory}/${dm_control_metadata}/licenses/ DESTINATION ${task_directory}/dm_control)
install(DIRECTORY ${task_directory} DESTINATION share/okra)
