FROM maven:3.9.16-eclipse-temurin-25-noble AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -q -Dquick -Dmaven.test.skip -pl cli -am package

FROM eclipse-temurin:25.0.5_8-jre-noble
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin deltafeed
# The libraries are a layer that seldom changes.
COPY --from=build /src/cli/target/lib /opt/deltafeed/lib
COPY --from=build /src/cli/target/deltafeed-thin.jar /opt/deltafeed/deltafeed.jar
COPY cli/compiler.options /opt/deltafeed/
COPY --chmod=755 docker/entrypoint docker/check-archive /opt/deltafeed/
COPY --chmod=755 docker/healthcheck /usr/local/bin/
# Without a limit on arenas, glibc keeps a pool of memory for nearly every thread.
ENV LC_ALL=C.UTF-8 MALLOC_ARENA_MAX=2
# An archive of parsed classes shortens a start. A failed step leaves no files, so its log is printed.
RUN java -cp /opt/deltafeed/deltafeed.jar io.deltafeed.archive.ClassArchive /opt/deltafeed/classes.jsa \
    || { cat /opt/deltafeed/archiving.log; exit 1; }
# A container's loopback cannot be reached from outside it. publisher.host in the file wins over this.
ENV DELTAFEED_PUBLISHER_HOST=0.0.0.0
# By number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /etc/deltafeed
RUN /opt/deltafeed/check-archive
EXPOSE 8080 8081
ENTRYPOINT ["/opt/deltafeed/entrypoint"]
CMD ["--help"]
