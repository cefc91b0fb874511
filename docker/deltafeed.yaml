# The configuration of docker-compose.yml. docs/configuration.md has every key.
host: 0.0.0.0
port: 8080
publicUrl: http://localhost:${SHARING_PORT}
signingKey: ${SIGNING_KEY}
authorization:
  bearerToken: ${SHARING_TOKEN}

storage:
  - prefix: s3://lake/
    endpoint: ${AWS_ENDPOINT_URL}
    # The host is part of a signature, so URLs are signed for the name that clients use.
    publicEndpoint: http://localhost:${S3_PORT}
    region: us-east-1

kafka:
  bootstrap.servers: kafka:19092

publisher:
  host: 0.0.0.0
  port: 8081

shares:
  - name: shop
    schemas:
      - name: default
        tables:
          - name: orders
            location: s3://lake/orders
            historyShared: true
            accessModes: [url, rows]
            publish:
              rows: {keys: [id]}
