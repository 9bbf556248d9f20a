<launch>
  <!-- What every suite's graph begins with: the shared arguments, and traffic kept on this machine. -->
  <arg name="namespace" default="/"/>
  <arg name="use_sim_time" default="false"/>
  <arg name="log_level" default="info"/>
  <arg name="network" default="false" description="let other machines see, and publish on, the topics"/>
  <arg name="record" default="false"/>
  <arg name="output_bag" default="default"/>
  <arg name="storage" default="default" description="mcap or sqlite3"/>
  <arg name="rviz" default="false"/>
  <arg name="respawn" default="false" description="start a node again when it dies"/>

  <!-- Else a recorder that is finishing its bag, or an ergometer releasing its brake, is killed after 10 s. -->
  <let name="sigterm_timeout" value="35"/>

  <set_env unless="$(var network)" name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="LOCALHOST"/>
  <set_env unless="$(var network)" name="ROS_LOCALHOST_ONLY" value="1"/>
  <set_env unless="$(var network)" name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share sport_bringup)/launch/loopback.xml"/>
  <set_env if="$(var network)" name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="SUBNET"/>
  <set_env if="$(var network)" name="ROS_LOCALHOST_ONLY" value="0"/>
  <set_env if="$(var network)" name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(find-pkg-share sport_bringup)/launch/network.xml"/>
  <set_env name="OPENBLAS_NUM_THREADS" value="1"/>
  <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>
</launch>
