rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 999999998246616873
  duration:
    nanoseconds: 10336716460
  message_count: 1029
  topics_with_message_count:
  - topic_metadata:
      name: /cam2/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
    message_count: 1
  - topic_metadata:
      name: /cam2/candidates
      type: sport_msgs/msg/BallCandidates
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_7326cef34b7b81cb94c2ce501ba148b484ae866f0a76fd494062f354a774f74e
    message_count: 514
  - topic_metadata:
      name: /cam1/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
    message_count: 1
  - topic_metadata:
      name: /cam1/candidates
      type: sport_msgs/msg/BallCandidates
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_7326cef34b7b81cb94c2ce501ba148b484ae866f0a76fd494062f354a774f74e
    message_count: 513
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - ball3d_0.mcap
  files:
  - path: ball3d_0.mcap
    starting_time:
      nanoseconds_since_epoch: 999999998246616873
    duration:
      nanoseconds: 10336716460
    message_count: 1029
  custom_data: null
  ros_distro: sportsense
