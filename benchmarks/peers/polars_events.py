"""deltafeed's row events for inserts, from Polars and into memory.

Prints the events, processor seconds and seconds of the timed passes. An untimed pass then writes each event to
EVENTS_FILE as a line, with a tab between its key and its value.

Usage: polars_events.py TABLE COMMITS WARM_UP_PASSES TIMED_PASSES EVENTS_FILE
"""

import json
import sys
import time
from pathlib import Path

import polars as pl

MICROS_PER_SECOND = 1_000_000
SECONDS_PER_DAY = 86_400
TIMES_OF_DAY = pl.Series([f"T{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}." for s in range(SECONDS_PER_DAY)])
FRACTIONS = pl.Series([f"{micros:06}Z" for micros in range(MICROS_PER_SECOND)])


def timestamp_text(column):
    """strftime would take more time than all the rest, so this spells each run of a date once and looks up the time."""
    micros = column.cast(pl.Int64)
    seconds = micros // MICROS_PER_SECOND
    day = (seconds // SECONDS_PER_DAY).cast(pl.Int32).cast(pl.Date)
    return pl.concat_str(
        day.rle().struct.field("value").cast(pl.String).gather(day.rle_id()),
        pl.lit(TIMES_OF_DAY).gather(seconds % SECONDS_PER_DAY),
        pl.lit(FRACTIONS).gather(micros % MICROS_PER_SECOND),
    )


KEY = pl.concat_str(pl.lit('{"id":'), "id", pl.lit("}"))
ROW = pl.struct(
    "id",
    "email",
    "status",
    "quantity",
    "price",
    pl.col("total").cast(pl.String),
    timestamp_text(pl.col("created")).alias("created"),
    "gift",
).struct.json_encode()


def added_files(table, commits):
    for version in range(commits):
        commit = table / "_delta_log" / f"{version:020}.json"
        for action in map(json.loads, commit.read_text().splitlines()):
            if "add" in action:
                yield version, commit.stat().st_mtime_ns // 1_000_000, table / action["add"]["path"]


def events(version, committed_millis, file):
    source = {"connector": "deltafeed", "table": "bench.default.orders", "version": version, "ts_ms": committed_millis}
    source |= {"db": "bench", "schema": "default", "collection": "orders"}
    rest = f',"op":"c","ts_ms":{time.time_ns() // 1_000_000},"source":{json.dumps(source, separators=(",", ":"))}}}'
    value = pl.concat_str(pl.lit('{"before":null,"after":'), ROW, pl.lit(rest))
    return pl.read_parquet(file).select(key=KEY, value=value)


def count_events(passes):
    return sum(events(*file).height for _ in range(passes) for file in files)


table, commits, warm_up_passes, timed_passes, events_file = sys.argv[1:]
files = list(added_files(Path(table), int(commits)))

count_events(int(warm_up_passes))
cpu_start, wall_start = time.process_time(), time.perf_counter()
count = count_events(int(timed_passes))
cpu_seconds, wall_seconds = time.process_time() - cpu_start, time.perf_counter() - wall_start

with open(events_file, "wb") as out:
    for file in files:
        events(*file).write_csv(out, include_header=False, separator="\t", quote_style="never")
print(count, cpu_seconds, wall_seconds)
