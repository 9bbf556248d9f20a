<launch>
  <!-- Play a bag through the nodes, dropping nothing. armtrack_graph.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="topic" default="default" description="the image topic, where the bag has several"/>
  <arg name="rate" default="0"/>
  <arg name="lockstep" default="true"/>
  <arg name="exit_at_end" default="true"/>
  <include file="$(find-pkg-share sport_bringup)/launch/armtrack_graph.launch.xml"/>

  <node pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="topic" value="$(var topic)"/>
    <!-- The player wants a field of view. The tracker makes no use of it. -->
    <param name="hfov_deg" value="68"/>
    <param name="wait_for" value="pose"/>
    <param from="$(var params_file)"/>
    <remap from="end_of_input" to="end_of_pictures"/>
  </node>
</launch>
