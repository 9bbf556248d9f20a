<launch>
  <!-- Judge a bag again, dropping nothing. drafting_graph.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="topic" default="default" description="the image topic, where the bag holds several"/>
  <arg name="rate" default="0"/>
  <arg name="lockstep" default="true"/>
  <arg name="exit_at_end" default="true"/>

  <set_parameter name="topic" value="$(var topic)"/>
  <include file="$(find-pkg-share sport_bringup)/launch/drafting_graph.launch.xml">
    <arg name="source_node" value="player"/>
    <arg name="has_source" value="true"/>
    <arg name="recorded_input" value="camera_info,"/>
    <arg name="encode" value="false"/>
  </include>
</launch>
