<?xml version="1.0" encoding="UTF-8"?>
<!-- A Fast DDS profile with which a node takes its messages over UDP, and none by shared memory. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="nicol_udp" is_default_profile="true">
      <rtps>
        <defaultUnicastLocatorList>
          <locator><udpv4/></locator>
        </defaultUnicastLocatorList>
      </rtps>
    </participant>
  </profiles>
</dds>
