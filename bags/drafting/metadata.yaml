rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 27080455535
  files:
  - duration:
      nanoseconds: 27080455535
    message_count: 464
    path: drafting.mcap
    starting_time:
      nanoseconds_since_epoch: 1799080349642671723
  message_count: 464
  relative_file_paths:
  - drafting.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1799080349642671723
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 184
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 3
    topic_metadata:
      name: /provenance
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/Provenance
      type_description_hash: 
        RIHS01_861e98b10dfbc3e5745baf60799cb34371311e69caed350be15450c6b79fd625
  - message_count: 1
    topic_metadata:
      name: /rule
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/DraftingRule
      type_description_hash: 
        RIHS01_4d5d827ee6ef98fbd7001c3c9e5a740d4937bf10f8968c510dde927ec81fc4ed
  - message_count: 46
    topic_metadata:
      name: /camera_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CameraInfo
      type_description_hash: 
        RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
  - message_count: 46
    topic_metadata:
      name: /image_raw/compressed
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/CompressedImage
      type_description_hash: 
        RIHS01_15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a
  - message_count: 46
    topic_metadata:
      name: /detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/RiderDetections
      type_description_hash: 
        RIHS01_c7f3144edd18d39c323d4cfe315afde958bd23a7ceed1c2087959b586ba77510
  - message_count: 46
    topic_metadata:
      name: /tracks
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/RiderTracks
      type_description_hash: 
        RIHS01_d5afaa0b423f06ab8c22f49683ee580321283a998efb76718d10d0575282a602
  - message_count: 46
    topic_metadata:
      name: /gaps
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/RiderGaps
      type_description_hash: 
        RIHS01_d971471287151e305be820ccc45a22aeafdb407897633657ff03488675626463
  - message_count: 46
    topic_metadata:
      name: /verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/DraftingVerdicts
      type_description_hash: 
        RIHS01_78e4ba1695c82864fde82432f218ed53cf2515e02891e5c6d7fbbcab7c3fbb92
  version: 8
