<launch>
  <!-- Play a bag's results to the odds node. tournament.launch.xml has the other arguments. -->
  <arg name="bag"/>
  <arg name="format"/>
  <arg name="rate" default="0"/>
  <arg name="exit_at_end" default="true"/>
  <include file="$(find-pkg-share sport_bringup)/launch/tournament.launch.xml">
    <arg name="format" value="$(var format)"/>
  </include>

  <let name="awaited" value="odds"/>
  <let if="$(var record)" name="awaited" value="odds,recorder"/>

  <node pkg="sport_core" exec="player" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="rate" value="$(var rate)"/>
    <param name="also_play" value="results"/>
    <param name="lockstep" value="true"/>
    <param name="answer_topic" value="odds"/>
    <param name="wait_for" value="$(var awaited)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
