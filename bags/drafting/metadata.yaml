rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 30368916254
  files:
  - duration:
      nanoseconds: 30368916254
    message_count: 452
    path: drafting.mcap
    starting_time:
      nanoseconds_since_epoch: 1799070406634786551
  message_count: 452
  relative_file_paths:
  - drafting.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1799070406634786551
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /rule
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/DraftingRule
      type_description_hash: 
        RIHS01_aef6810bdeaba1ba805ce7366ade76eec093fb87cd15a8a64205ba79aababd20
  - message_count: 175
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: ''
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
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
        RIHS01_ff69d720b229d0dace6f5bc808f557447cb80900ec6358cf7e0acf54a3f55145
  - message_count: 46
    topic_metadata:
      name: /gaps
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/RiderGaps
      type_description_hash: 
        RIHS01_b05b056113d2cd3f5d9c0d6e739dd6099cb79eca97d3c62aa8ef8103964abb04
  - message_count: 46
    topic_metadata:
      name: /verdicts
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sport_msgs/msg/DraftingVerdicts
      type_description_hash: 
        RIHS01_8f631a606203a76aa877c6c740fb7e9bcbeaf4a4020dba9806663dfc56db5565
  version: 8
