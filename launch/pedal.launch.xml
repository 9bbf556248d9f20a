<launch>
  <!-- Measure a rider's torque live. pedal_graph.launch.xml has the other arguments. -->
  <arg name="source" default="/dev/video0" description="a V4L2 device, a GStreamer pipeline or a video"/>
  <arg name="pictures" default="true" description="false for an IMU on the crank, whose driver publishes imu"/>
  <arg name="driver" default="$(var pictures)" description="false where another driver publishes image_raw"/>
  <arg name="fps" default="default"/>
  <arg name="ergometer" default="none" description="ble://NAME, or a Cyclus2's tcp://HOST or serial device"/>
  <arg name="baud" default="default"/>
  <arg name="brake_force_n" default="default" description="for a Cyclus2 to hold; if absent, its brake is left alone"/>
  <include file="$(find-pkg-share sport_bringup)/launch/pedal_graph.launch.xml"/>

  <!-- The camera node wants a field of view where it has no calibration. The fit makes no use of it. -->
  <let name="hfov_deg" value="default"/>
  <let if="$(eval '&quot;$(var camera)&quot; == &quot;default&quot;')" name="hfov_deg" value="60"/>
  <let name="awaited" value="markers"/>
  <let if="$(var record)" name="awaited" value="markers,recorder"/>
  <node if="$(var driver)" pkg="sport_core" exec="camera" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="source" value="$(var source)" type="str"/>
    <param name="fps" value="$(var fps)"/>
    <param name="hfov_deg" value="$(var hfov_deg)"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '&quot;$(var ergometer)&quot; == &quot;none&quot;')" pkg="sport_core" exec="ergometer" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="device" value="$(var ergometer)" type="str"/>
    <param name="baud" value="$(var baud)"/>
    <param name="brake_force_n" value="$(var brake_force_n)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
