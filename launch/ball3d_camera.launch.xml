<launch>
  <!-- One camera and its detector, in a namespace of their own. ball3d.launch.xml includes it for each. -->
  <arg name="name"/>
  <arg name="source"/>
  <arg name="camera"/>
  <let name="awaited" value="detector"/>
  <let if="$(var record)" name="awaited" value="detector,recorder"/>
  <group>
    <push-ros-namespace namespace="$(var namespace)"/>
    <node if="$(var driver)" pkg="sport_core" exec="camera" namespace="$(var name)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param name="source" value="$(var source)" type="str"/>
      <param name="camera" value="$(var camera)" type="str"/>
      <param name="frame_id" value="$(var name)_optical_frame"/>
      <param name="answer_topic" value="candidates"/>
      <param name="wait_for" value="$(var awaited)"/>
      <param name="rate" value="$(var rate)"/>
      <param name="lockstep" value="$(var lockstep)"/>
      <param from="$(var params_file)"/>
    </node>
    <node pkg="ball3d_ros" exec="detector" namespace="$(var name)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
      <param from="$(var params_file)"/>
    </node>
  </group>
</launch>
