"""The lines of `deltafeed changes` for inserts, from delta-rs and Polars. Usage: delta_rs_lines.py TABLE LAST_VERSION

Polars' own writer on the whole table was the quickest of those tried: Polars by batch, Polars with text joined by
hand, and DuckDB. Most of the time is that of load_cdf.
"""

import sys
import time

import polars as pl
from deltalake import DeltaTable

MICROS_PER_SECOND = 1_000_000
SECONDS_PER_DAY = 86_400


def digits(number, width):
    return number.cast(pl.String).str.zfill(width)


def timestamp_text(column):
    """Quicker than strftime: it spells each run of a date once, and looks up the time."""
    second = pl.int_range(SECONDS_PER_DAY)
    times = pl.select(pl.format("T{}:{}:{}.", *(digits(n, 2) for n in (second // 3600, second // 60 % 60, second % 60))))
    micros = column.cast(pl.Int64)
    seconds = micros // MICROS_PER_SECOND
    day = (seconds // SECONDS_PER_DAY).cast(pl.Int32).cast(pl.Date)
    return pl.concat_str(
        day.rle().struct.field("value").cast(pl.String).gather(day.rle_id()),
        pl.lit(times.to_series()).gather(seconds % SECONDS_PER_DAY),
        digits(micros % MICROS_PER_SECOND, 6),
        pl.lit("Z"),
    )


location, last_version = sys.argv[1:]
changes = DeltaTable(location).load_cdf(starting_version=0, ending_version=int(last_version))
total = pl.col("total").cast(pl.String)
created = timestamp_text(pl.col("created")).alias("created")
pl.DataFrame(changes).select(
    before=pl.lit(None),
    after=pl.struct("id", "email", "status", "quantity", "price", total, created, "gift"),
    op=pl.lit("c"),
    ts_ms=pl.lit(time.time_ns() // 1_000_000),
    source=pl.struct(
        pl.lit("deltafeed").alias("connector"),
        pl.lit("lake.default.orders").alias("table"),
        pl.col("_commit_version").alias("version"),
        pl.col("_commit_timestamp").cast(pl.Int64).alias("ts_ms"),
        pl.col("_change_type").alias("change_type"),
        pl.lit("lake").alias("db"),
        pl.lit("default").alias("schema"),
        pl.lit("orders").alias("collection"),
    ),
).write_ndjson(sys.stdout.buffer)
