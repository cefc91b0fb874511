"""deltafeed's row events from Spark Structured Streaming. Usage: spark_events.py TABLE SERVERS TOPIC inserts|updates"""

import sys

import spark_session

table, servers, topic, workload = sys.argv[1:]
KAFKA = {
    "topic": topic,
    "kafka.bootstrap.servers": servers,
    "kafka.compression.type": "lz4",
    "kafka.batch.size": "262144",
    "kafka.linger.ms": "100",
    "kafka.send.buffer.bytes": "-1",
}
ROW = "struct(id, email, status, quantity, price, CAST(total AS STRING) AS total, created, gift)"
KEY = "to_json(struct(id)) AS key"


def envelope(before, after, op):
    return f"""to_json(
        named_struct(
            'before', {before}, 'after', {after}, 'op', {op}, 'ts_ms', unix_millis(current_timestamp()),
            'source', named_struct('connector', 'deltafeed', 'table', 'bench.default.orders',
                                   'version', _commit_version, 'ts_ms', unix_millis(_commit_timestamp),
                                   'db', 'bench', 'schema', 'default', 'collection', 'orders')),
        map('ignoreNullFields', 'false', 'timestampFormat', "yyyy-MM-dd'T'HH:mm:ss.SSSSSSX"))"""


def write_paired(changes, _batch_id):
    changes.createOrReplaceTempView("changes")
    value = envelope("before", "after", "CASE WHEN before IS NULL THEN 'c' WHEN after IS NULL THEN 'd' ELSE 'u' END")
    changes.sparkSession.sql(
        f"""SELECT {KEY}, explode(IF(after IS NULL, array(value, NULL), array(value))) AS value FROM (
            SELECT id, after, {value} AS value FROM (
                SELECT id, _commit_version, _commit_timestamp,
                    first({ROW}) FILTER (WHERE _change_type IN ('update_preimage', 'delete')) AS before,
                    first({ROW}) FILTER (WHERE _change_type IN ('update_postimage', 'insert')) AS after
                FROM changes GROUP BY id, _commit_version, _commit_timestamp))"""
    ).write.format("kafka").options(**KAFKA).save()


feed = spark_session.start().readStream.format("delta").options(readChangeFeed=True, startingVersion=0).load(table)
if workload == "inserts":
    # Nothing to pair, so no shuffle.
    events = feed.selectExpr(KEY, envelope("NULL", ROW, "'c'") + " AS value")
    stream = events.writeStream.format("kafka").options(**KAFKA)
else:
    stream = feed.writeStream.foreachBatch(write_paired)
stream.option("checkpointLocation", f"{topic}.checkpoint").start().awaitTermination()
