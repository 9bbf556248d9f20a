rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1799089963067906585
  duration:
    nanoseconds: 9093281385
  message_count: 1294
  topics_with_message_count:
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
    message_count: 28
  - topic_metadata:
      name: /markers
      type: sport_msgs/msg/PedalMarkers
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_03f0ced3d8e06cd3ed27864baf8bad3b86ae84fd200231cdffb582b973abad73
    message_count: 600
  - topic_metadata:
      name: /ergometer
      type: sport_msgs/msg/ErgometerReading
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_dd7e47bb984fb4e0ebe5befbeb960ba551bba14dbb69f8b1492fb0707a0ebcf8
    message_count: 40
  - topic_metadata:
      name: /consumed
      type: std_msgs/msg/Header
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_f49fb3ae2cf070f793645ff749683ac6b06203e41c891e17701b1cb597ce6a01
    message_count: 600
  - topic_metadata:
      name: /revolutions
      type: sport_msgs/msg/PedalRevolution
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_899319a138bfb33736f5816c0464d7f3b0e80c7360ca1c33cbeb4daae62a8c86
    message_count: 26
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - pedal_0.mcap
  files:
  - path: pedal_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799089963067906585
    duration:
      nanoseconds: 9093281385
    message_count: 1294
  custom_data: null
  ros_distro: sportsense
