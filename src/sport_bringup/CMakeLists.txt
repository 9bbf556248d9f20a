cmake_minimum_required(VERSION 3.12)
project(sport_bringup NONE)

find_package(ament_cmake REQUIRED)

get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR}/../.. ABSOLUTE)
install(DIRECTORY ${root}/launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  enable_testing()
  file(GLOB tests ${root}/tests/graph/test_*.py)
  foreach(test ${tests})
    get_filename_component(name ${test} NAME_WE)
    add_test(NAME ${name} COMMAND python3 -m pytest ${test} WORKING_DIRECTORY ${root})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CI=1)  # a missing ROS then fails, and is not skipped
  endforeach()
endif()

ament_package()
