"""Prints each event of some topics as one line of JSON, read by Confluent's deserializer.

Values are spelled as in the corpus's answers. Usage: read_avro.py SERVERS REGISTRY_URL TOPIC...
"""
import base64
import json
import math
import struct
import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext


def shortest_float(value):
    """The shortest number that is the same 32-bit float."""
    for digits in range(1, 10):
        near = float(f"{value:.{digits}g}")
        if abs(near) < 3.40282356e38 and struct.pack("f", near) == struct.pack("f", value):
            return near


def spell(value, schema, records):
    if value is None:
        return None
    if isinstance(schema, list):
        return spell(value, schema[1], records)
    if isinstance(schema, str):
        schema = records.get(schema.split(".")[-1], {"type": schema})
    kind, logical = schema["type"], schema.get("logicalType")
    if kind == "record":
        records[schema["name"]] = schema
        for field in schema["fields"]:
            if field["name"] == "before":
                records["Value"] = field["type"][1]
        fields = {f.get("doc", f["name"]): spell(value[f["name"]], f["type"], records) for f in schema["fields"]}
        return list(fields.values()) if schema["name"] == "MapEntry" else fields
    if kind == "array":
        return [spell(item, schema["items"], records) for item in value]
    if kind == "map":
        return [[key, spell(value[key], schema["values"], records)] for key in sorted(value)]
    if logical == "decimal":
        return f"{value:.{schema['scale']}f}"
    if logical == "date":
        return value.isoformat()
    if logical:
        return value.isoformat(timespec="microseconds").replace("+00:00", "Z")
    if kind == "bytes":
        return base64.b64encode(value).decode()
    if kind in ("float", "double") and not math.isfinite(value):
        return json.dumps(value)
    return shortest_float(value) if kind == "float" else value


def main(servers, url, *topics):
    registry = SchemaRegistryClient({"url": url})
    deserialize = AvroDeserializer(registry)

    def read(record, part, framed):
        if framed is None:
            return None
        schema = json.loads(registry.get_schema(int.from_bytes(framed[1:5])).schema_str)
        return spell(deserialize(framed, SerializationContext(record.topic(), part)), schema, {})

    consumer = Consumer({"bootstrap.servers": servers, "group.id": "reader", "enable.partition.eof": True,
                         "isolation.level": "read_committed"})
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING) for topic in topics])
    unread = set(topics)
    while unread:
        record = consumer.poll()
        if not record.error():
            print(json.dumps({"topic": record.topic(), "key": read(record, MessageField.KEY, record.key()),
                              "value": read(record, MessageField.VALUE, record.value())}))
        elif record.error().code() == KafkaError._PARTITION_EOF:
            unread.discard(record.topic())
        else:
            raise KafkaException(record.error())
    consumer.close()


main(*sys.argv[1:])
