<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.deltafeed</groupId>
    <artifactId>deltafeed-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>deltafeed-cli</artifactId>
  <description>The deltafeed executable, its demo, and the tests that span modules</description>

  <dependencies>
    <dependency>
      <groupId>io.deltafeed</groupId>
      <artifactId>deltafeed-query-service</artifactId>
    </dependency>
    <dependency>
      <groupId>io.deltafeed</groupId>
      <artifactId>deltafeed-publisher</artifactId>
    </dependency>
    <dependency>
      <groupId>io.deltafeed</groupId>
      <artifactId>deltafeed-broker</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>io.deltafeed</groupId>
      <artifactId>deltafeed-testkit</artifactId>
    </dependency>
    <!-- So that its zip is built first, for the tests that start a worker. -->
    <dependency>
      <groupId>io.deltafeed</groupId>
      <artifactId>deltafeed-connect</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>deltafeed</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries-for-the-launcher</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- The launcher and the image run this one, since classes load much faster from plain jars than from nested ones. -->
          <execution>
            <id>jar-for-the-launcher</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>thin</classifier>
              <archive>
                <manifest>
                  <mainClass>io.deltafeed.cli.Main</mainClass>
                  <addClasspath>true</addClasspath>
                  <classpathPrefix>lib/</classpathPrefix>
                  <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
                </manifest>
              </archive>
            </configuration>
          </execution>
        </executions>
        <configuration>
          <archive>
            <!--
              It puts the jars in DELTAFEED_PLUGINS after ours, so that their copies of a library replace nothing. It
              also moves the launcher's home from the working folder, where a stray loader.properties could run other
              code. The entries are in a file because Maven would fill in their variables here.
            -->
            <manifestFile>src/main/manifest/MANIFEST.MF</manifestFile>
            <manifestEntries>
              <!-- The compression libraries are native. Without this, Java 24 and later warn of each. -->
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <configuration>
          <mainClass>io.deltafeed.cli.Main</mainClass>
          <!-- This layout's launcher, PropertiesLauncher, can add jars from outside. -->
          <layout>ZIP</layout>
          <!-- Nothing uses that jar, and a release's list of libraries would lack it. -->
          <includeTools>false</includeTools>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
