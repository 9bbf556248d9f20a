<launch>
  <!-- Track an arm live; record:=true keeps the pictures too. armtrack_graph.launch.xml has the other arguments. -->
  <arg name="source" default="/dev/video0" description="a V4L2 device, a GStreamer pipeline or a video"/>
  <arg name="driver" default="true" description="false where another driver publishes image_raw"/>
  <arg name="fps" default="default"/>
  <arg name="pictures_topic" default="camera_info,image_raw/compressed"/>
  <include file="$(find-pkg-share sport_bringup)/launch/armtrack_graph.launch.xml"/>

  <let name="awaited" value="pose"/>
  <let if="$(var record)" name="awaited" value="pose,recorder"/>
  <node if="$(var driver)" pkg="sport_core" exec="camera" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="source" value="$(var source)" type="str"/>
    <param name="fps" value="$(var fps)"/>
    <!-- The camera node wants a field of view. The tracker makes no use of it. -->
    <param name="hfov_deg" value="68"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param from="$(var params_file)"/>
    <remap from="end_of_input" to="end_of_pictures"/>
  </node>
</launch>
