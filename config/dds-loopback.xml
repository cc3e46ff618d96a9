<?xml version="1.0" encoding="UTF-8"?>
<!--
  The Fast DDS profile with which a node listens on loopback alone. It has no shared memory: with
  that, a killed node can leave its successor deaf, or a peer spinning on a damaged picture.
-->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>nicol_loopback</transport_id>
        <type>UDPv4</type>
        <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
        <!-- The processes of one domain that can find each other. -->
        <maxInitialPeersRange>48</maxInitialPeersRange>
        <!-- Room for whole pictures, as far as net.core.rmem_max allows. -->
        <receiveBufferSize>4194304</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="nicol" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>nicol_loopback</transport_id>
        </userTransports>
        <builtin>
          <!-- Naming these two keeps Fast DDS from joining a multicast group. -->
          <metatrafficUnicastLocatorList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </metatrafficUnicastLocatorList>
          <initialPeersList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
        </builtin>
      </rtps>
    </participant>
  </profiles>
</dds>
