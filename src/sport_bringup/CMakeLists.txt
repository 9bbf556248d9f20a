cmake_minimum_required(VERSION 3.12)
project(sport_bringup NONE)

find_package(ament_cmake REQUIRED)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
install(DIRECTORY ${root}/launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  enable_testing()
  add_test(NAME replay COMMAND python3 -m pytest tests/graph/test_replay.py WORKING_DIRECTORY ${root})
endif()

ament_package()
