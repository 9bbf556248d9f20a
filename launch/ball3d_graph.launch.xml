<launch>
  <!-- What ball3d.launch.xml and ball3d_replay.launch.xml share: the reconstructor, the recorder and RViz. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/ball3d.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="cameras" default="cam1,cam2" description="the cameras' namespaces, by commas"/>
  <arg name="recorded_input" default="cam1/candidates,cam1/camera_info,cam2/candidates,cam2/camera_info"/>
  <arg name="motion" default="default"/>
  <arg name="marks" default="default" description="the table's corners in each view"/>
  <arg name="calibration" default="default" description="calibration.json, for cameras that have not moved"/>
  <arg name="save_calibration" default="default"/>
  <arg name="exit_at_end" default="default"/>

  <node pkg="ball3d_ros" exec="reconstructor" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="cameras" value="$(var cameras)"/>
    <param name="motion" value="$(var motion)"/>
    <param name="marks" value="$(var marks)" type="str"/>
    <param name="calibration" value="$(var calibration)" type="str"/>
    <param name="save_calibration" value="$(var save_calibration)" type="str"/>
    <param name="exit_at_end" value="$(var exit_at_end)"/>
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="$(var recorded_input),/diagnostics"/>
    <param name="record_if_present" value="shots,cam3/candidates,cam3/camera_info"/>
    <param name="exit_at_end" value="$(var exit_at_end)"/>
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var rviz)" pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(find-pkg-share sport_bringup)/launch/ball3d.rviz"/>
</launch>
