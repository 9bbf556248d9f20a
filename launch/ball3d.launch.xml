<launch>
  <!-- Two or three cameras as they run. ball3d_graph.launch.xml has the other arguments. -->
  <arg name="source1" default="/dev/video0" description="a V4L2 device, a GStreamer pipeline or a video"/>
  <arg name="source2" default="/dev/video2"/>
  <arg name="source3" default="/dev/video4"/>
  <arg name="camera1" default="default" description="camera_info YAML; or set hfov_deg in the params_file"/>
  <arg name="camera2" default="default"/>
  <arg name="camera3" default="default"/>
  <arg name="three" default="false" description="there is a third camera"/>
  <arg name="driver" default="true" description="false where other drivers publish camN/image_raw and camN/camera_info"/>
  <arg name="rate" default="default"/>
  <arg name="lockstep" default="default"/>

  <let if="$(var three)" name="cameras" value="cam1,cam2,cam3"/>
  <include file="$(find-pkg-share sport_bringup)/launch/ball3d_graph.launch.xml"/>
  <include file="$(find-pkg-share sport_bringup)/launch/ball3d_camera.launch.xml">
    <arg name="name" value="cam1"/>
    <arg name="source" value="$(var source1)"/>
    <arg name="camera" value="$(var camera1)"/>
  </include>
  <include file="$(find-pkg-share sport_bringup)/launch/ball3d_camera.launch.xml">
    <arg name="name" value="cam2"/>
    <arg name="source" value="$(var source2)"/>
    <arg name="camera" value="$(var camera2)"/>
  </include>
  <include if="$(var three)" file="$(find-pkg-share sport_bringup)/launch/ball3d_camera.launch.xml">
    <arg name="name" value="cam3"/>
    <arg name="source" value="$(var source3)"/>
    <arg name="camera" value="$(var camera3)"/>
  </include>
</launch>
