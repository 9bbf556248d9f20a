<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS on every interface, for network:=true.
     The default shared-memory segment is smaller than one 1080p image. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>discovery</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="sportsense" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>images</transport_id>
        <transport_id>discovery</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
