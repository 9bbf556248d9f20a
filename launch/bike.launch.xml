<launch>
  <!-- Judge a camera as it runs. drafting_graph.launch.xml has the other arguments. -->
  <arg name="source" default="/dev/video0" description="a V4L2 device, a GStreamer pipeline, a video or a folder of images"/>
  <arg name="fps" default="default"/>
  <arg name="driver" default="true" description="false where another driver publishes image_raw and camera_info"/>
  <arg name="model" default="auto" description="auto is yolo11n on a Jetson and detr elsewhere"/>

  <let name="source_node" value="none"/>
  <let if="$(var driver)" name="source_node" value="camera"/>
  <set_parameter name="source" value="$(var source)"/>
  <set_parameter name="fps" value="$(var fps)"/>
  <include file="$(find-pkg-share sport_bringup)/launch/drafting_graph.launch.xml">
    <arg name="source_node" value="$(var source_node)"/>
    <arg name="has_source" value="$(var driver)"/>
    <arg name="recorded_input" value="image_raw/compressed,camera_info,"/>
  </include>
</launch>
