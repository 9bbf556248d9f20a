<?xml version="1.0"?>
<package format="3">
  <name>sport_bringup</name>
  <version>0.1.0</version>
  <description>The launch files of the sportsense suites.</description>
  <maintainer email="maintainers@sportsense.invalid">sportsense maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <exec_depend>armtrack_ros</exec_depend>
  <exec_depend>ball3d_ros</exec_depend>
  <exec_depend>drafting_ros</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>pedal_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rowing_ros</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sport_core</exec_depend>
  <exec_depend>tournament_ros</exec_depend>
  <exec_depend>velodyne_driver</exec_depend>
  <exec_depend>velodyne_pointcloud</exec_depend>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
