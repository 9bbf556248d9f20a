<launch>
  <!-- Play a bag through the nodes, dropping nothing. pedal_graph.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="pictures" default="true" description="false to use the bag's markers although it has pictures"/>
  <arg name="rate" default="0"/>
  <arg name="lockstep" default="true"/>
  <arg name="exit_at_end" default="true"/>
  <include file="$(find-pkg-share sport_bringup)/launch/pedal_graph.launch.xml"/>

  <node pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="also_play" value="markers,imu,ergometer,camera_info"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
