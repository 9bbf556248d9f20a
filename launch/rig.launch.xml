<launch>
  <!-- Gaps from a VLP-16: live with the velodyne packages, from another driver, or from a bag of clouds. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/drafting.yaml"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="replay" default="false" description="play the clouds in a bag"/>
  <arg name="bag" default="default"/>
  <arg name="driver" default="true" description="false where another driver publishes velodyne_points"/>
  <arg name="rate" default="default"/>
  <arg name="lockstep" default="default"/>
  <arg name="exit_at_end" default="default"/>
  <arg name="lidar_place" default="default" description="beside or leader"/>
  <arg name="lidar_yaw_deg" default="default"/>
  <arg name="lidar_offset_m" default="default"/>

  <let name="awaited" value="lidar"/>
  <let if="$(var record)" name="awaited" value="lidar,recorder"/>
  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>

  <let if="$(var replay)" name="driver" value="false"/>
  <group if="$(var driver)">
    <node pkg="velodyne_driver" exec="velodyne_driver_node" namespace="$(var namespace)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param name="model" value="VLP16"/>
      <param name="frame_id" value="velodyne"/>
      <param name="rpm" value="600.0"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="velodyne_pointcloud" exec="velodyne_transform_node" namespace="$(var namespace)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param name="model" value="VLP16"/>
      <param name="calibration" value="$(find-pkg-share velodyne_pointcloud)/params/VLP16db.yaml"/>
      <param name="min_range" value="0.5"/>
      <param from="$(var params_file)"/>
    </node>
  </group>

  <node if="$(var replay)" pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="rate" value="$(var rate)"/>
    <param name="lockstep" value="$(var lockstep)"/>
    <param name="also_play" value="velodyne_points"/>
    <param name="answer_topic" value="lidar/gaps"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param from="$(var params_file)"/>
  </node>

  <node pkg="drafting_ros" exec="lidar" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="lidar_place" value="$(var lidar_place)"/>
    <param name="lidar_yaw_deg" value="$(var lidar_yaw_deg)"/>
    <param name="lidar_offset_m" value="$(var lidar_offset_m)"/>
    <param from="$(var params_file)"/>
  </node>

  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="velodyne_points,lidar/gaps,/diagnostics"/>
    <param from="$(var params_file)"/>
  </node>

  <node if="$(var rviz)" pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(find-pkg-share sport_bringup)/launch/rig.rviz"/>
</launch>
