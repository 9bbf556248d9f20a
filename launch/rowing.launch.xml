<launch>
  <!-- A boat or an ergometer, live. Give each sensor that there is its address: tcp://HOST:PORT or a serial device. -->
  <arg name="imu" default="none"/>
  <arg name="gps" default="none"/>
  <arg name="oarlock" default="none"/>
  <arg name="ergometer" default="none" description="also ble://NAME"/>
  <arg name="imu_fields" default="accel_x_m_s2,accel_y_m_s2,accel_z_m_s2,gyro_x_rad_s,gyro_y_rad_s,gyro_z_rad_s"/>
  <arg name="oarlock_fields" default="angle_deg,force_n"/>
  <arg name="gps_baud" default="9600"/>
  <include file="$(find-pkg-share sport_bringup)/launch/rowing_graph.launch.xml"/>

  <node unless="$(eval '&quot;$(var imu)&quot; == &quot;none&quot;')" pkg="rowing_ros" exec="imu" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="address" value="$(var imu)" type="str"/>
    <param name="fields" value="$(var imu_fields)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '&quot;$(var gps)&quot; == &quot;none&quot;')" pkg="rowing_ros" exec="gps" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="address" value="$(var gps)" type="str"/>
    <param name="baud" value="$(var gps_baud)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '&quot;$(var oarlock)&quot; == &quot;none&quot;')" pkg="rowing_ros" exec="oarlock" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="address" value="$(var oarlock)" type="str"/>
    <param name="fields" value="$(var oarlock_fields)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '&quot;$(var ergometer)&quot; == &quot;none&quot;')" pkg="sport_core" exec="ergometer" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen" respawn="$(var respawn)" respawn_delay="2.0">
    <param name="device" value="$(var ergometer)" type="str"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
