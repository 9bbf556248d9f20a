<launch>
  <!-- Reconstruct a bag's candidates again. ball3d_graph.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="rate" default="1"/>
  <arg name="exit_at_end" default="true"/>

  <include file="$(find-pkg-share sport_bringup)/launch/ball3d_graph.launch.xml"/>
  <node pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="rate" value="$(var rate)"/>
    <param name="also_play" value="cam1/candidates,cam1/camera_info,cam2/candidates,cam2/camera_info,cam3/candidates,cam3/camera_info"/>
    <param name="wait_for" value="reconstructor"/>
    <param name="exit_at_end" value="$(var exit_at_end)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
