<launch>
  <!-- Play any rowing file, folder or bag through the strokes node, dropping nothing. -->
  <arg name="file"/>
  <arg name="rate" default="1" description="playback speed; 0 is unlimited"/>
  <arg name="exit_at_end" default="true"/>
  <arg name="columns" default="default"/>
  <arg name="impulses_per_turn" default="default"/>
  <arg name="inertia_kg_m2" default="default"/>
  <arg name="drag_factor" default="default"/>
  <include file="$(find-pkg-share sport_bringup)/launch/rowing_graph.launch.xml"/>

  <let name="awaited" value="strokes"/>
  <let if="$(var record)" name="awaited" value="strokes,recorder"/>
  <node pkg="rowing_ros" exec="file_player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="file" value="$(var file)" type="str"/>
    <param name="rate" value="$(var rate)"/>
    <param name="lockstep" value="true"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param name="columns" value="$(var columns)" type="str"/>
    <param name="impulses_per_turn" value="$(var impulses_per_turn)"/>
    <param name="inertia_kg_m2" value="$(var inertia_kg_m2)"/>
    <param name="drag_factor" value="$(var drag_factor)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
