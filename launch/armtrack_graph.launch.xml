<launch>
  <!-- What armtrack.launch.xml and armtrack_replay.launch.xml share: pose, actions, viewer and the recorder. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/armtrack.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="model" default="default" description="an ultralytics pose model: its name or its file"/>
  <arg name="method" default="default"/>
  <arg name="arm" default="default" description="left, right or auto"/>
  <arg name="height_m" default="default" description="the athlete's"/>
  <arg name="rate" default="default"/>
  <arg name="lockstep" default="default"/>
  <arg name="exit_at_end" default="default"/>
  <arg name="pictures_topic" default="camera_info" description="recorded as well, by commas"/>

  <set_parameter name="height_m" value="$(var height_m)"/>
  <set_parameter name="rate" value="$(var rate)"/>
  <set_parameter name="lockstep" value="$(var lockstep)"/>
  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>
  <set_parameter name="answer_topic" value="consumed"/>

  <node pkg="armtrack_ros" exec="pose" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="model" value="$(var model)" type="str"/>
    <param name="method" value="$(var method)"/>
    <param name="arm" value="$(var arm)"/>
    <param from="$(var params_file)"/>
  </node>
  <node pkg="armtrack_ros" exec="actions" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param from="$(var params_file)"/>
  </node>
  <node pkg="armtrack_ros" exec="viewer" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="arm_pose,actions,/diagnostics,$(var pictures_topic)"/>
    <param from="$(var params_file)"/>
  </node>
  <node if="$(var rviz)" pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(find-pkg-share sport_bringup)/launch/armtrack.rviz"/>
</launch>
