<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests with fabric8's client against kubelith's server: mvn test -Dkubelith.jar=/path/to/kubelith.jar -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>fabric8-example</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <kubelith.jar>${project.basedir}/../../../dist/kubelith.jar</kubelith.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>kubelith</groupId>
      <artifactId>kubelith</artifactId>
      <version>0</version>
      <scope>system</scope>
      <systemPath>${kubelith.jar}</systemPath>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client</artifactId>
      <version>8.0.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.13.4</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.3</version>
      </plugin>
    </plugins>
  </build>
</project>
