<launch>
  <!-- The graph that bike.launch.xml and replay.launch.xml share.
       The value "default" leaves a setting to its node, which knows then that it is assumed.
       Without type="str", a folder named 2027-06-01 would be read as a date. -->
  <arg name="source_node" description="camera, player, or none where another driver publishes"/>
  <arg name="has_source"/>
  <arg name="source" default="default"/>
  <arg name="bag" default="default"/>
  <arg name="recorded_input" description="the input topics that the recorder takes, each with a comma"/>
  <arg name="encode" description="whether the recorded pictures are a video"/>

  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/drafting.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="composed" default="false" description="run the nodes in one process"/>
  <arg name="evidence_folder" default="default" description="receives a folder for each call"/>

  <arg name="camera" default="default" description="camera_info YAML"/>
  <arg name="hfov_deg" default="default"/>
  <arg name="camera_height_m" default="default"/>
  <arg name="tilt_deg" default="default"/>
  <arg name="offset_m" default="default"/>
  <arg name="mount" default="default" description="a file from calibrate or validate"/>
  <arg name="rule" default="default"/>
  <arg name="method" default="default"/>
  <arg name="model" default="default"/>
  <arg name="search_effort" default="default"/>
  <arg name="image_transport" default="default"/>
  <arg name="rate" default="default"/>
  <arg name="lockstep" default="default"/>
  <arg name="exit_at_end" default="default"/>

  <let name="awaited" value="detector,tracker,witness"/>
  <let if="$(var record)" name="awaited" value="detector,tracker,witness,recorder"/>
  <let name="encoder" value="none"/>
  <let if="$(var encode)" name="encoder" value="encoder"/>
  <let if="$(var encode)" name="awaited" value="$(var awaited),encoder"/>

  <set_parameter name="camera" value="$(var camera)"/>
  <set_parameter name="hfov_deg" value="$(var hfov_deg)"/>
  <set_parameter name="camera_height_m" value="$(var camera_height_m)"/>
  <set_parameter name="tilt_deg" value="$(var tilt_deg)"/>
  <set_parameter name="offset_m" value="$(var offset_m)"/>
  <set_parameter name="mount" value="$(var mount)"/>
  <set_parameter name="rule" value="$(var rule)"/>
  <set_parameter name="method" value="$(var method)"/>
  <set_parameter name="model" value="$(var model)"/>
  <set_parameter name="search_effort" value="$(var search_effort)"/>
  <set_parameter name="image_transport" value="$(var image_transport)"/>
  <set_parameter name="rate" value="$(var rate)"/>
  <set_parameter name="lockstep" value="$(var lockstep)"/>
  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>
  <set_parameter name="wait_for" value="$(var awaited)"/>

  <node if="$(var composed)" pkg="drafting_ros" exec="composed" args="$(var source_node) $(var encoder)" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="source" value="$(var source)" type="str"/>
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="evidence_folder" value="$(var evidence_folder)" type="str"/>
    <param from="$(var params_file)"/>
  </node>

  <group unless="$(var composed)">
    <node if="$(var has_source)" pkg="sport_core" exec="$(var source_node)" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param name="source" value="$(var source)" type="str"/>
      <param name="bag" value="$(var bag)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="detector" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="tracker" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="distance" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="probability" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="witness" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param name="evidence_folder" value="$(var evidence_folder)" type="str"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="drafting_ros" exec="viewer" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
    <node if="$(var encode)" pkg="sport_core" exec="encoder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
  </group>

  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_if_present" value="imu,fix"/>
    <param name="record_topics" value="$(var recorded_input)detections,tracks,gaps,verdicts,/diagnostics"/>
    <param name="repeat_topics" value="rule,provenance,camera_info/focal_sigma,/tf_static"/>
    <param from="$(var params_file)"/>
  </node>

  <node if="$(var rviz)" pkg="rviz2" exec="rviz2" namespace="$(var namespace)" args="-d $(find-pkg-share sport_bringup)/launch/drafting.rviz"/>
</launch>
