<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's shared memory is 512 kB by default, so a busy subscriber loses parts of every larger image. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_images</transport_id>
      <type>SHM</type>
      <segment_size>4194304</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_images</transport_id>
      </userTransports>
      <!-- A node can miss the one reply to its first announcement, and would then wait 3 s for the next. -->
      <builtin>
        <discovery_config>
          <initialAnnouncements>
            <count>30</count>
            <period><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
