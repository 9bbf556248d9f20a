rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1800000000
  duration:
    nanoseconds: 14360000000
  message_count: 793
  topics_with_message_count:
  - topic_metadata:
      name: /rig
      type: sport_msgs/msg/RowingRig
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_fac894dddb1e3469b8abbec84a533adca8a54cba3e52df525d72b0a58267e6d6
    message_count: 1
  - topic_metadata:
      name: /oars
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 360
  - topic_metadata:
      name: /imu
      type: sensor_msgs/msg/Imu
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
    message_count: 360
  - topic_metadata:
      name: /vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 36
  - topic_metadata:
      name: /fix
      type: sensor_msgs/msg/NavSatFix
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_62223ab3fe210a15976021da7afddc9e200dc9ec75231c1b6a557fc598a65404
    message_count: 36
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - rowing_0.mcap
  files:
  - path: rowing_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1800000000
    duration:
      nanoseconds: 14360000000
    message_count: 793
  custom_data: null
  ros_distro: sportsense
