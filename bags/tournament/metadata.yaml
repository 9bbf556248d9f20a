rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1799088400403173047
  duration:
    nanoseconds: 7275966199
  message_count: 79
  topics_with_message_count:
  - topic_metadata:
      name: /odds
      type: sport_msgs/msg/TournamentOdds
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_e2fe32d1ebca415f362d98084bd549cf135a58fad56d381ec2a9b14da4c7e35b
    message_count: 40
  - topic_metadata:
      name: /results
      type: sport_msgs/msg/GameResult
      serialization_format: cdr
      offered_qos_profiles: ''
      type_description_hash: RIHS01_4214203c10ea0521eba45f90661e87bda49d8f19a77a55c0837a2b7b0efb12f5
    message_count: 39
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - tournament_0.mcap
  files:
  - path: tournament_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1799088400403173047
    duration:
      nanoseconds: 7275966199
    message_count: 79
  custom_data: null
  ros_distro: sportsense
