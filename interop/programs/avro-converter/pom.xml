<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.deltafeed.interop</groupId>
  <artifactId>avro-converter</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>Apicurio's Avro converter, as a plug-in of the worker</description>

  <dependencies>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>apicurio-registry-utils-converter</artifactId>
      <version>2.6.13.Final</version>
    </dependency>
  </dependencies>
</project>
