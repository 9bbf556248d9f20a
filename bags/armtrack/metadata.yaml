rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1000000000000000000
  duration:
    nanoseconds: 816666667
  message_count: 50
  topics_with_message_count:
  - topic_metadata:
      name: /image_raw/h264
      type: sensor_msgs/msg/CompressedImage
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
    message_count: 50
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - armtrack_0.mcap
  files:
  - path: armtrack_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000000000000
    duration:
      nanoseconds: 816666667
    message_count: 50
  custom_data: null
  ros_distro: sportsense
