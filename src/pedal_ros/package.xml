<?xml version="1.0"?>
<package format="3">
  <name>pedal_ros</name>
  <version>0.1.0</version>
  <description>Pedal torque from a camera, motion capture or a crank IMU.</description>
  <maintainer email="maintainers@sportsense.invalid">sportsense maintainers</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>sport_core</exec_depend>
  <exec_depend>sport_msgs</exec_depend>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
