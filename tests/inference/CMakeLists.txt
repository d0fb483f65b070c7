# A user's project, which tests/tools/export_test.py builds against an installed okra.
cmake_minimum_required(VERSION 3.20)
project(controller CXX)
find_package(okra 0.1 REQUIRED)
add_executable(controller controller.cc)
target_link_libraries(controller PRIVATE okra::player)
