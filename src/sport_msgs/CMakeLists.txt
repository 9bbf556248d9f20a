cmake_minimum_required(VERSION 3.16)
project(sport_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)

# Reading the standard library again for each message is most of the build.
foreach(kind cpp introspection_cpp fastrtps_c fastrtps_cpp)
  set(target ${PROJECT_NAME}__rosidl_typesupport_${kind})
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <memory> <string> <vector>)
    if(kind MATCHES fastrtps)
      target_precompile_headers(${target} PRIVATE <fastcdr/Cdr.h>)
    endif()
  endif()
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
