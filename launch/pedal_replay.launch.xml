<launch>
  <!-- Play a bag through the nodes, dropping nothing. pedal_graph.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="pictures" default="false" description="true for a bag of pictures; else it holds markers or imu"/>
  <arg name="rate" default="0"/>
  <arg name="lockstep" default="true"/>
  <arg name="exit_at_end" default="true"/>
  <include file="$(find-pkg-share sport_bringup)/launch/pedal_graph.launch.xml"/>

  <let name="awaited" value="torque"/>
  <let if="$(var pictures)" name="awaited" value="markers"/>
  <let if="$(var record)" name="awaited" value="$(var awaited),recorder"/>
  <let name="inputs" value="markers,imu,ergometer"/>
  <let if="$(var pictures)" name="inputs" value="ergometer"/>
  <node pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)"/>
    <param name="also_play" value="$(var inputs),camera_info"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
