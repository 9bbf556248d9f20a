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

  <node unless="$(eval '\'$(var imu)\' == \'none\'')" pkg="rowing_ros" exec="imu" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="address" value="$(var imu)"/>
    <param name="fields" value="$(var imu_fields)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '\'$(var gps)\' == \'none\'')" pkg="rowing_ros" exec="gps" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="address" value="$(var gps)"/>
    <param name="baud" value="$(var gps_baud)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '\'$(var oarlock)\' == \'none\'')" pkg="rowing_ros" exec="oarlock" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="address" value="$(var oarlock)"/>
    <param name="fields" value="$(var oarlock_fields)"/>
    <param from="$(var params_file)"/>
  </node>
  <node unless="$(eval '\'$(var ergometer)\' == \'none\'')" pkg="sport_core" exec="ergometer" namespace="$(var namespace)" ros_args="--log-level $(var log_level)" output="screen">
    <param name="device" value="$(var ergometer)"/>
    <param from="$(var params_file)"/>
  </node>
</launch>
