<launch>
  <!-- What rowing.launch.xml and rowing_replay.launch.xml share: the strokes node and the recorder. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/rowing.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="exit_at_end" default="default"/>
  <arg name="oar_length_m" default="default"/>
  <arg name="inboard_m" default="default"/>

  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>
  <set_parameter name="oar_length_m" value="$(var oar_length_m)"/>
  <set_parameter name="inboard_m" value="$(var inboard_m)"/>

  <node pkg="rowing_ros" exec="strokes" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="strokes,/diagnostics"/>
    <param name="record_if_present" value="oars,imu,fix,vel,water_speed,ergometer"/>
    <param name="repeat_topics" value="rig"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
