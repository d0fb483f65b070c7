# Defines mujoco::mujoco from the mujoco-core wheel. The build tree and an installation both hold the library and its
# plugins in lib/okra, where they cannot be mistaken for another MuJoCo, and its licences in share/okra/licences.
set(mujoco_version 4.2.0)
set(wheel ${OKRA_SITE_PACKAGES}/mujoco)
set(library libmujoco.so.${mujoco_version})
if(NOT EXISTS ${wheel}/${library})
  message(FATAL_ERROR "mujoco-core ${mujoco_version} is not installed in ${OKRA_SITE_PACKAGES}; set OKRA_SITE_PACKAGES")
endif()

set(library_directory ${PROJECT_BINARY_DIR}/lib/okra)
set(licence_directory ${PROJECT_BINARY_DIR}/share/okra/licences/mujoco-${mujoco_version})
file(GLOB plugins ${wheel}/plugin/*.so)
file(COPY ${wheel}/${library} DESTINATION ${library_directory})
file(COPY ${plugins} DESTINATION ${library_directory}/mujoco_plugin)
file(COPY ${OKRA_SITE_PACKAGES}/mujoco_core-${mujoco_version}.dist-info/licenses/ DESTINATION ${licence_directory})
install(DIRECTORY ${library_directory} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${licence_directory} DESTINATION share/okra/licences)

add_library(mujoco::mujoco SHARED IMPORTED)
set_target_properties(mujoco::mujoco PROPERTIES IMPORTED_LOCATION ${library_directory}/${library}
                                                INTERFACE_INCLUDE_DIRECTORIES ${wheel}/include)
