<?xml version="1.0"?>
<package format="3">
  <name>ball3d_ros</name>
  <version>0.1.0</version>
  <description>3D ball flight from unsynchronised cameras.</description>
  <maintainer email="maintainers@sportsense.invalid">sportsense maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>sport_core</exec_depend>
  <exec_depend>sport_msgs</exec_depend>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
