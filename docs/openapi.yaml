openapi: 3.1.0
info:
  title: deltafeed query service
  version: 0.1.0
  description: >-
    The Delta Sharing protocol as deltafeed serves it, and its own route for rows. http.md and rows-over-http.md, beside
    this file, have the rules and the limits. For application/x-ndjson, the schema is that of each line.
    Answers may be gzipped for a client that sends Accept-Encoding.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:8080/delta-sharing
    description: The default host, port and endpoint
security:
  - bearer: []

paths:
  /shares:
    get:
      operationId: listShares
      summary: The caller's shares
      parameters:
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
      responses:
        "200":
          description: A page of shares
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Shares"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}:
    parameters:
      - $ref: "#/components/parameters/share"
    get:
      operationId: getShare
      summary: One share
      responses:
        "200":
          description: The share
          content:
            application/json:
              schema:
                type: object
                required: [share]
                additionalProperties: false
                properties:
                  share: {$ref: "#/components/schemas/Share"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas:
    parameters:
      - $ref: "#/components/parameters/share"
    get:
      operationId: listSchemas
      summary: A share's schemas
      parameters:
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
      responses:
        "200":
          description: A page of schemas
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schemas"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/all-tables:
    parameters:
      - $ref: "#/components/parameters/share"
    get:
      operationId: listAllTables
      summary: A share's tables
      parameters:
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
      responses:
        "200": {$ref: "#/components/responses/Tables"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
    get:
      operationId: listTables
      summary: A schema's tables
      parameters:
        - $ref: "#/components/parameters/maxResults"
        - $ref: "#/components/parameters/pageToken"
      responses:
        "200": {$ref: "#/components/responses/Tables"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    head:
      operationId: getVersionByHead
      summary: A table's version, as older clients ask for it
      parameters:
        - $ref: "#/components/parameters/startingTimestamp"
      responses:
        "200": {$ref: "#/components/responses/Version"}
        default: {description: A refusal}

  /shares/{share}/schemas/{schema}/tables/{table}/version:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    get:
      operationId: getVersion
      summary: The latest version, or the first at or after a time
      parameters:
        - $ref: "#/components/parameters/startingTimestamp"
      responses:
        "200": {$ref: "#/components/responses/Version"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}/metadata:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    get:
      operationId: getMetadata
      summary: The protocol and metaData lines of one version
      parameters:
        - {name: version, in: query, description: The default is the latest, schema: {$ref: "#/components/schemas/Version"}}
        - {name: timestamp, in: query, description: The last version at or before it, schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/capabilities"
      responses:
        "200": {$ref: "#/components/responses/Lines"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}/query:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    post:
      operationId: queryFiles
      summary: The files of a snapshot, or with startingVersion those that commits add and remove
      description: The table needs url in its accessModes.
      parameters:
        - $ref: "#/components/parameters/capabilities"
        - $ref: "#/components/parameters/fileidhash"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                version: {$ref: "#/components/schemas/Version"}
                timestamp: {$ref: "#/components/schemas/Time"}
                startingVersion: {$ref: "#/components/schemas/Version"}
                endingVersion: {$ref: "#/components/schemas/Version"}
                includeHistoricalProtocol: {type: boolean, description: Only with startingVersion}
                jsonPredicateHints: {type: string}
                predicateHints:
                  description: They are not evaluated, and turn limitHint off
                  type: array
                  items: {type: string}
                limitHint: {type: integer, format: int64, minimum: 0}
                includeRefreshToken: {type: boolean}
                refreshToken: {type: string}
                maxFiles: {type: integer, format: int64, minimum: 1}
                pageToken: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Lines"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}/changes:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    get:
      operationId: listChangeFiles
      summary: The files of the change feed
      description: It needs a start. The table needs historyShared, and url in its accessModes.
      parameters:
        - $ref: "#/components/parameters/startingVersion"
        - $ref: "#/components/parameters/startingTimestamp"
        - $ref: "#/components/parameters/endingVersion"
        - $ref: "#/components/parameters/endingTimestamp"
        - {name: includeHistoricalMetadata, in: query, schema: {type: boolean}}
        - {name: includeHistoricalProtocol, in: query, schema: {type: boolean}}
        - $ref: "#/components/parameters/waitSeconds"
        - {name: maxFiles, in: query, description: The size of a page, schema: {type: integer, format: int64, minimum: 1}}
        - $ref: "#/components/parameters/pageToken"
        - $ref: "#/components/parameters/capabilities"
        - $ref: "#/components/parameters/fileidhash"
      responses:
        "200": {$ref: "#/components/responses/Lines"}
        "204":
          description: The awaited version has not come in time
          headers:
            Delta-Table-Version: {$ref: "#/components/headers/Version"}
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}/rows:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    get:
      operationId: readRows
      summary: Changed rows, or all rows, as events
      description: It needs a start, a cursor or snapshot=true. The table needs rows in its accessModes.
      parameters:
        - $ref: "#/components/parameters/startingVersion"
        - $ref: "#/components/parameters/startingTimestamp"
        - {name: cursor, in: query, description: The end.cursor of an earlier response, schema: {type: string}}
        - {name: snapshot, in: query, description: Every row of the range's last version, schema: {type: boolean}}
        - $ref: "#/components/parameters/endingVersion"
        - $ref: "#/components/parameters/endingTimestamp"
        - {name: envelope, in: query, schema: {type: string, enum: [debezium, flat], default: debezium}}
        - {name: feed, in: query, description: Where changes are read from, schema: {type: string, enum: [changes, files, auto]}}
        - name: unchanged
          in: query
          description: What happens to a row that a version writes again as it was
          schema: {type: string, enum: [auto, send, skip]}
        - name: duplicateKeys
          in: query
          description: What happens where different rows have one key
          schema: {type: string, enum: [stop, allow]}
        - $ref: "#/components/parameters/waitSeconds"
        - {name: maxRows, in: query, description: The events in a page, schema: {type: integer, format: int64, minimum: 1}}
        - $ref: "#/components/parameters/pageToken"
      responses:
        "200":
          description: One event a line, and then an End. A response without an End is incomplete. It may be gzipped.
          headers:
            Delta-Table-Version: {$ref: "#/components/headers/Version"}
          content:
            application/x-ndjson:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Event"
                  - $ref: "#/components/schemas/FlatEvent"
                  - $ref: "#/components/schemas/End"
        default: {$ref: "#/components/responses/Error"}

  /shares/{share}/schemas/{schema}/tables/{table}/temporary-table-credentials:
    parameters:
      - $ref: "#/components/parameters/share"
      - $ref: "#/components/parameters/schema"
      - $ref: "#/components/parameters/table"
    post:
      operationId: getCredentials
      summary: Credentials for reading a table's folder on S3
      description: The table needs dir in its accessModes.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                location: {type: string, description: One of the table's locations. The default is its main one}
      responses:
        "200":
          description: The credentials
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Credentials"}
        default: {$ref: "#/components/responses/Error"}

  /files/{file}:
    get:
      operationId: getFile
      summary: A local table's file. Take the whole URL from a file line
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
        - {name: se, in: query, required: true, description: The expiry, schema: {type: string}}
        - {name: sig, in: query, required: true, description: The signature, schema: {type: string}}
        - {name: Range, in: header, description: One range of bytes, schema: {type: string}}
      responses:
        "200":
          description: The file
          content:
            application/octet-stream: {}
        "206":
          description: The range
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Error"}

  /actuator/health:
    servers:
      - url: http://127.0.0.1:8080
    get:
      operationId: getHealth
      summary: Whether the server answers. It touches no storage
      security: []
      responses:
        "200":
          description: It does
          content:
            application/vnd.spring-boot.actuator.v3+json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: UP}

  /actuator/prometheus:
    servers:
      - url: http://127.0.0.1:8080
    get:
      operationId: getMetrics
      summary: Metrics, for the token that the configuration has under metrics
      responses:
        "200":
          description: In Prometheus's text format
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}

  parameters:
    share: {name: share, in: path, required: true, schema: {type: string}}
    schema: {name: schema, in: path, required: true, schema: {type: string}}
    table: {name: table, in: path, required: true, schema: {type: string}}
    maxResults: {name: maxResults, in: query, description: The size of a page, schema: {type: integer, format: int64, minimum: 0}}
    pageToken:
      name: pageToken
      in: query
      description: The nextPageToken of the page before. Send it with that page's parameters
      schema: {type: string}
    startingVersion: {name: startingVersion, in: query, schema: {$ref: "#/components/schemas/Version"}}
    startingTimestamp:
      name: startingTimestamp
      in: query
      description: The first version at or after it
      schema: {$ref: "#/components/schemas/Time"}
    endingVersion:
      name: endingVersion
      in: query
      description: Inclusive. The default is the latest
      schema: {$ref: "#/components/schemas/Version"}
    endingTimestamp:
      name: endingTimestamp
      in: query
      description: The last version at or before it
      schema: {$ref: "#/components/schemas/Time"}
    waitSeconds:
      name: waitSeconds
      in: query
      description: How long to wait if startingVersion is the version after the latest
      schema: {type: integer, minimum: 0, maximum: 300}
    capabilities:
      name: delta-sharing-capabilities
      in: header
      description: What the client can read
      schema: {type: string}
      example: responseformat=delta;readerfeatures=deletionvectors
    fileidhash:
      name: fileidhash
      in: header
      description: The format whose file ids are wanted
      schema: {type: string, enum: [parquet, delta]}

  headers:
    Version:
      description: The version that the answer is of, or that its range starts at
      required: true
      schema: {$ref: "#/components/schemas/Version"}

  responses:
    Error:
      description: A refusal. 429 and 503 may pass, and come with Retry-After
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    Version:
      description: The version is in the header
      headers:
        Delta-Table-Version: {$ref: "#/components/headers/Version"}
    Tables:
      description: A page of tables
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Tables"}
    Lines:
      description: Delta Sharing lines. The first two are a protocol and a metaData
      headers:
        Delta-Table-Version: {$ref: "#/components/headers/Version"}
        delta-sharing-capabilities:
          description: The format that was chosen
          required: true
          schema: {type: string}
      content:
        application/x-ndjson:
          schema: {$ref: "#/components/schemas/Line"}

  schemas:
    Version: {type: integer, format: int64, minimum: 0}
    Time:
      description: ISO 8601, in UTC unless it has an offset
      type: string
      format: date-time
    Error:
      type: object
      required: [errorCode, message]
      additionalProperties: false
      properties:
        errorCode: {type: string}
        message: {type: string}
    Share:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
    Shares:
      type: object
      required: [items]
      additionalProperties: false
      properties:
        items:
          type: array
          items: {$ref: "#/components/schemas/Share"}
        nextPageToken: {type: string}
    Schemas:
      type: object
      required: [items]
      additionalProperties: false
      properties:
        items:
          type: array
          items:
            type: object
            required: [name, share]
            additionalProperties: false
            properties:
              name: {type: string}
              share: {type: string}
        nextPageToken: {type: string}
    Tables:
      type: object
      required: [items]
      additionalProperties: false
      properties:
        items:
          type: array
          items:
            type: object
            required: [name, schema, share]
            additionalProperties: false
            properties:
              name: {type: string}
              schema: {type: string}
              share: {type: string}
              id: {type: string}
              location: {type: string, description: Only with the access mode dir}
              auxiliaryLocations:
                type: array
                items: {type: string}
              accessModes:
                description: The mode rows is not shown, since other clients do not know it
                type: array
                items: {type: string, enum: [url, dir]}
        nextPageToken: {type: string}
    Credentials:
      type: object
      required: [credentials]
      additionalProperties: false
      properties:
        credentials:
          type: object
          required: [location, awsTempCredentials, expirationTime]
          additionalProperties: false
          properties:
            location: {type: string}
            awsTempCredentials:
              type: object
              required: [accessKeyId, secretAccessKey, sessionToken]
              additionalProperties: false
              properties:
                accessKeyId: {type: string}
                secretAccessKey: {type: string}
                sessionToken: {type: string}
            expirationTime: {type: integer, format: int64, description: Milliseconds since 1970}
    Line:
      description: One action. The Delta Sharing protocol defines its fields
      externalDocs: {url: "https://github.com/delta-io/delta-sharing/blob/main/PROTOCOL.md"}
      type: object
      minProperties: 1
      maxProperties: 1
      additionalProperties: false
      properties:
        protocol: {type: object}
        metaData: {type: object}
        file: {$ref: "#/components/schemas/FileLine"}
        add: {$ref: "#/components/schemas/FileLine"}
        cdf: {$ref: "#/components/schemas/FileLine"}
        remove: {$ref: "#/components/schemas/FileLine"}
        endStreamAction:
          type: object
          additionalProperties: false
          properties:
            refreshToken: {type: string}
            nextPageToken: {type: string}
            minUrlExpirationTimestamp: {type: integer, format: int64}
            errorMessage: {type: string}
            httpStatusErrorCode: {type: integer}
    FileLine:
      type: object
      required: [id]
      properties:
        id: {type: string}
        url: {type: string, description: In parquet format}
        deltaSingleAction: {type: object, description: In delta format. Its path is the URL}
        version: {$ref: "#/components/schemas/Version"}
        timestamp: {type: integer, format: int64}
        expirationTimestamp: {type: integer, format: int64}
    Event:
      description: A changed row in Debezium's envelope. row-events.md has the types of its values
      type: object
      required: [before, after, op, ts_ms, source]
      additionalProperties: false
      properties:
        before: {type: [object, "null"]}
        after: {type: [object, "null"]}
        op: {type: string, enum: [c, u, d, r]}
        ts_ms: {type: integer, format: int64, description: When deltafeed read the row}
        source:
          type: object
          required: [connector, table, version, ts_ms, db, schema, collection]
          additionalProperties: false
          properties:
            connector: {const: deltafeed}
            table: {type: string}
            version: {$ref: "#/components/schemas/Version"}
            ts_ms: {type: integer, format: int64, description: The time of the commit}
            change_type: {$ref: "#/components/schemas/ChangeType"}
            db: {type: string}
            schema: {type: string}
            collection: {type: string}
            snapshot: {type: string, enum: ["true", last]}
    FlatEvent:
      description: The row's columns, and these three
      type: object
      required: [_change_type, _commit_version, _commit_timestamp]
      properties:
        _change_type: {$ref: "#/components/schemas/ChangeType"}
        _commit_version: {$ref: "#/components/schemas/Version"}
        _commit_timestamp: {$ref: "#/components/schemas/Time"}
    ChangeType: {type: string, enum: [insert, delete, update_preimage, update_postimage]}
    End:
      type: object
      required: [end]
      additionalProperties: false
      properties:
        end:
          type: object
          required: [cursor]
          minProperties: 2
          maxProperties: 2
          additionalProperties: false
          properties:
            nextVersion: {$ref: "#/components/schemas/Version"}
            nextPageToken: {type: string}
            cursor: {type: string, pattern: "^[A-Za-z0-9_-]+$", description: Where to go on. It does not expire}
