<launch>
  <!-- Judge a camera as it runs. drafting_graph.launch.xml has the other arguments. -->
  <arg name="source" default="/dev/video0" description="a V4L2 device, a GStreamer pipeline, a video or a folder of images"/>
  <arg name="fps" default="default"/>
  <arg name="driver" default="true" description="false where another driver publishes image_raw and camera_info"/>
  <arg name="model" default="auto" description="auto is yolo11n on a Jetson and detr elsewhere"/>
  <arg name="record" default="false"/>
  <arg name="record_jpeg" default="false" description="record the pictures as JPEG, and not as H.264"/>

  <let name="encode" value="$(var record)"/>
  <let if="$(var record_jpeg)" name="encode" value="false"/>
  <let name="pictures" value="image_raw/h264"/>
  <let if="$(var record_jpeg)" name="pictures" value="image_raw/compressed"/>
  <let name="source_node" value="none"/>
  <let if="$(var driver)" name="source_node" value="camera"/>
  <set_parameter name="fps" value="$(var fps)"/>
  <include file="$(find-pkg-share sport_bringup)/launch/drafting_graph.launch.xml">
    <arg name="source_node" value="$(var source_node)"/>
    <arg name="has_source" value="$(var driver)"/>
    <arg name="recorded_input" value="$(var pictures),camera_info,"/>
    <arg name="encode" value="$(var encode)"/>
  </include>
</launch>
