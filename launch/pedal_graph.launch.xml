<launch>
  <!-- What pedal.launch.xml and pedal_replay.launch.xml share: markers, torque and the recorder. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="pictures" default="true" description="whether the markers are to be found in pictures"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/pedal.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="flywheel_inertia_kg_m2" default="default"/>
  <arg name="gear" default="default" description="as 50/13"/>
  <arg name="crank_inertia_kg_m2" default="default"/>
  <arg name="crank_length_m" default="default"/>
  <arg name="crank_flex_mm_kn" default="default"/>
  <arg name="brake_torque_nm" default="default" description="if absent, the ergometer's readings give it"/>
  <arg name="side" default="default"/>
  <arg name="camera" default="default" description="camera_info YAML"/>
  <arg name="rate" default="default"/>
  <arg name="lockstep" default="default"/>
  <arg name="exit_at_end" default="default"/>

  <set_parameter name="camera" value="$(var camera)"/>
  <set_parameter name="rate" value="$(var rate)"/>
  <set_parameter name="lockstep" value="$(var lockstep)"/>
  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>
  <set_parameter name="answer_topic" value="consumed"/>
  <let name="awaited" value="default"/>
  <let if="$(var record)" name="awaited" value="recorder"/>
  <set_parameter name="wait_for" value="$(var awaited)"/>

  <node if="$(var pictures)" pkg="pedal_ros" exec="markers" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param from="$(var params_file)"/>
  </node>
  <node pkg="pedal_ros" exec="torque" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="flywheel_inertia_kg_m2" value="$(var flywheel_inertia_kg_m2)"/>
    <param name="gear" value="$(var gear)"/>
    <param name="crank_inertia_kg_m2" value="$(var crank_inertia_kg_m2)"/>
    <param name="crank_length_m" value="$(var crank_length_m)"/>
    <param name="crank_flex_mm_kn" value="$(var crank_flex_mm_kn)"/>
    <param name="brake_torque_nm" value="$(var brake_torque_nm)"/>
    <param name="side" value="$(var side)"/>
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="revolutions,consumed,/diagnostics"/>
    <param name="record_if_present" value="markers,camera_info,imu,ergometer"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
