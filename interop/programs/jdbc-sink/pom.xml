<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.deltafeed.interop</groupId>
  <artifactId>jdbc-sink</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>Debezium's JDBC sink, as a plug-in of the worker</description>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-jdbc</artifactId>
      <version>3.5.0.Final</version>
    </dependency>
  </dependencies>
</project>
