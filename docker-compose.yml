# Kafka, an S3 store, a table that keeps changing, and both services. See docs/docker-compose.md.
# Every port is bound to loopback, since the keys here are no secret and Kafka asks for none.
name: deltafeed

x-deltafeed: &deltafeed
  build: .
  mem_limit: 768m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    # The folder, not the file: an editor replaces a file, and the container would keep the old one.
    - ./docker:/etc/deltafeed:ro
  environment:
    AWS_ENDPOINT_URL: http://s3:${S3_PORT:-9000}
    AWS_ACCESS_KEY_ID: &access-key local-access-key
    AWS_SECRET_ACCESS_KEY: &secret-key local-secret-key
    AWS_EC2_METADATA_DISABLED: "true"
    S3_PORT: ${S3_PORT:-9000}
    SHARING_PORT: ${SHARING_PORT:-8080}
    SHARING_TOKEN: ${SHARING_TOKEN:-local-token}
    SIGNING_KEY: ${SIGNING_KEY:-local-signing-key-for-trying-only}

x-patience: &patience
  interval: 5s
  timeout: 10s
  start_period: 2m

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # A client is sent on to the address that its listener advertises, so the host has one of its own.
      KAFKA_LISTENERS: HOST://:9092,INSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://localhost:${KAFKA_PORT:-9092},INSIDE://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *patience
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/19092"]

  s3:
    image: andrewgaul/s3proxy:4.1.1
    restart: unless-stopped
    ports: ["127.0.0.1:${S3_PORT:-9000}:${S3_PORT:-9000}"]
    # Each folder of /data is a bucket.
    volumes: ["lake:/data/lake"]
    environment:
      S3PROXY_ENDPOINT: http://0.0.0.0:${S3_PORT:-9000}
      S3PROXY_IDENTITY: *access-key
      S3PROXY_CREDENTIAL: *secret-key
    healthcheck:
      <<: *patience
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/${S3_PORT:-9000}"]

  create-table:
    <<: *deltafeed
    command: [sample, "s3://lake/orders", --commits, "0"]
    depends_on:
      s3: {condition: service_healthy}

  writer:
    <<: *deltafeed
    command: [sample, "s3://lake/orders"]
    restart: unless-stopped
    depends_on:
      create-table: {condition: service_completed_successfully}

  query-service:
    <<: *deltafeed
    command: [serve]
    restart: unless-stopped
    ports: ["127.0.0.1:${SHARING_PORT:-8080}:8080"]
    depends_on:
      create-table: {condition: service_completed_successfully}
    healthcheck:
      <<: *patience
      test: [CMD, healthcheck, "8080", /actuator/health]

  publisher:
    <<: *deltafeed
    command: [publish]
    restart: unless-stopped
    # A range, so that --scale finds a port for each status page.
    ports: ["127.0.0.1:${STATUS_PORTS:-8081-8089}:8081"]
    depends_on:
      kafka: {condition: service_healthy}
      create-table: {condition: service_completed_successfully}
    healthcheck:
      <<: *patience
      test: [CMD, healthcheck, "8081", /health/ready]

  # For `docker compose run --rm cli COMMAND`. It shares the store's network, where localhost is the store:
  # so signed URLs work in it as they do on the host. Any other client inside can do the same.
  cli:
    <<: *deltafeed
    profiles: [tools]
    network_mode: service:s3

volumes:
  kafka:
  lake:
