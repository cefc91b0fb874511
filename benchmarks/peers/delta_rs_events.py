"""deltafeed's row events for inserts, from a loop over delta-rs. Usage: delta_rs_events.py TABLE SERVERS TOPIC"""

import json
import sys
import time

import pyarrow as pa
import pyarrow.compute as pc
from confluent_kafka import Producer
from deltalake import DeltaTable

COLUMNS = ["id", "email", "status", "quantity", "price", "total", "created", "gift"]
POLL_SECONDS = 0.01

location, servers, topic = sys.argv[1:]
to_json = json.JSONEncoder(separators=(",", ":")).encode
producer = Producer(
    {
        "bootstrap.servers": servers,
        "transactional.id": topic,
        "compression.type": "lz4",
        "linger.ms": 100,
        "queue.buffering.max.messages": 0,
    }
)


def rows(changes):
    columns = {name: changes[name] for name in COLUMNS}
    columns["total"] = changes["total"].cast(pa.string())
    created = changes["created"].cast(pa.timestamp("us")).cast(pa.string())
    columns["created"] = pc.binary_join_element_wise(pc.replace_substring(created, " ", "T"), "Z", "")
    return pa.table(columns).to_pylist()


def publish(version):
    changes = pa.table(table.load_cdf(starting_version=version, ending_version=version).read_all())
    committed = changes["_commit_timestamp"].cast(pa.int64())[0].as_py()
    source = {"connector": "deltafeed", "table": "bench.default.orders", "version": version, "ts_ms": committed}
    source |= {"db": "bench", "schema": "default", "collection": "orders"}
    now = time.time_ns() // 1_000_000
    producer.begin_transaction()
    for row in rows(changes):
        event = {"before": None, "after": row, "op": "c", "ts_ms": now, "source": source}
        producer.produce(topic, to_json(event), f'{{"id":{row["id"]}}}')
    producer.commit_transaction()


producer.init_transactions()
table = DeltaTable(location)
next_version = 0
while True:
    if next_version <= table.version():
        publish(next_version)
        next_version += 1
    else:
        time.sleep(POLL_SECONDS)
        table.update_incremental()
