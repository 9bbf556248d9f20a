<launch>
  <!-- Odds that follow the results of a tournament. "default" leaves a setting to the node. -->
  <include file="$(find-pkg-share sport_bringup)/launch/common.launch.xml"/>
  <arg name="params_file" default="$(find-pkg-share sport_bringup)/launch/tournament.yaml" description="has the last word on any parameter"/>
  <set_parameter name="params_file" value="$(var params_file)"/>
  <arg name="format" description="a format file, or the name of a shipped one"/>
  <arg name="teams" default="default" description="the teams and their strengths"/>
  <arg name="played" default="default" description="the games played before the launch"/>
  <arg name="alpha" default="default"/>
  <arg name="fit" default="default"/>
  <arg name="exit_at_end" default="default"/>

  <set_parameter name="exit_at_end" value="$(var exit_at_end)"/>

  <node pkg="tournament_ros" exec="odds" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="format" value="$(var format)" type="str"/>
    <param name="teams" value="$(var teams)" type="str"/>
    <param name="played" value="$(var played)" type="str"/>
    <param name="alpha" value="$(var alpha)"/>
    <param name="fit" value="$(var fit)"/>
    <param from="$(var params_file)"/>
  </node>

  <node if="$(var record)" pkg="sport_core" exec="recorder" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="output_bag" value="$(var output_bag)" type="str"/>
    <param name="storage" value="$(var storage)"/>
    <param name="record_topics" value="odds"/>
    <param name="record_if_present" value="results"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
