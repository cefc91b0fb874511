<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>io.deltafeed</groupId>
  <artifactId>deltafeed-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>deltafeed</name>
  <description>A Delta Lake table's changes, over Delta Sharing and into Kafka</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>testkit</module>
    <module>common</module>
    <module>query-service</module>
    <module>broker</module>
    <module>publisher</module>
    <module>connect</module>
    <module>cli</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <java.version>17</java.version>
    <aws-sdk.version>2.59.7</aws-sdk.version>
    <delta-kernel.version>4.5.0</delta-kernel.version>
    <hadoop.version>3.5.0</hadoop.version>
    <kafka.version>4.4.0</kafka.version>
    <!-- The one that kafka-clients brings. -->
    <lz4.version>1.11.2</lz4.version>
    <!-- The release that Kernel brings. -->
    <parquet.version>1.16.0</parquet.version>
    <!-- The last release that runs on Java 17. -->
    <error-prone.version>2.42.0</error-prone.version>
    <error-prone.checks>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode</error-prone.checks>
    <!-- Surefire and Failsafe both read this. -->
    <excludedGroups>slow</excludedGroups>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>software.amazon.awssdk</groupId>
        <artifactId>bom</artifactId>
        <version>${aws-sdk.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-common</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-query-service</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-publisher</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-connect</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-broker</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.deltafeed</groupId>
        <artifactId>deltafeed-testkit</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
      <!-- Without the libraries of Hadoop's servers and cluster clients. common/pom.xml names the few that are loaded. -->
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-common</artifactId>
        <version>${hadoop.version}</version>
        <exclusions>
          <exclusion>
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-auth</artifactId>
        <version>${hadoop.version}</version>
        <exclusions>
          <exclusion>
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-mapreduce-client-core</artifactId>
        <version>${hadoop.version}</version>
        <exclusions>
          <exclusion>
            <groupId>*</groupId>
            <artifactId>*</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Tests are short, so the optimising compiler costs more than it gives back. Without it, the default code cache is too small. -->
          <argLine>-Xmx1g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m</argLine>
          <environmentVariables>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
          </environmentVariables>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
            <!-- Otherwise each answer of a fake server takes 40 ms. -->
            <sun.net.httpserver.nodelay>true</sun.net.httpserver.nodelay>
          </systemPropertyVariables>
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds the tests that are tagged as slow, which start deltafeed as a process many times or on large input. -->
    <profile>
      <id>slow</id>
      <properties>
        <excludedGroups/>
      </properties>
    </profile>
    <!-- Most tests wait for a broker or a process, so two run at once. Those named with -Dtest may measure, and run alone. -->
    <profile>
      <id>two-forks</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <forkCount>2</forkCount>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- For release/build: writes each module's libraries and their licences to target/dependencies.txt. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>license-maven-plugin</artifactId>
            <version>2.9.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>add-third-party</goal>
                </goals>
                <configuration>
                  <includedScopes>compile,runtime</includedScopes>
                  <excludedGroups>^io\.deltafeed$</excludedGroups>
                  <failOnMissing>true</failOnMissing>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                  <thirdPartyFilename>dependencies.txt</thirdPartyFilename>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Format and static analysis. On by default; -Dquick leaves them out. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java/**/*.java</include>
                  <include>interop/*.java</include>
                </includes>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-XDaddTypeAnnotationsToSymbol=true</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${error-prone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.checks} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.deltafeed</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${error-prone.checks} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
