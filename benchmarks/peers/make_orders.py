"""Writes a table of orders with delta-rs. Usage: make_orders.py FOLDER LARGE_COMMITS ROWS_EACH SINGLE_ROW_COMMITS"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from deltalake import write_deltalake

STATUSES = pa.array(["new", "paid", "packed", "shipped", "returned"])
YEAR_START_MICROS = 1_704_067_200_000_000
random = np.random.default_rng(6)


def orders(first_id, count):
    ids = np.arange(first_id, first_id + count)
    cents = random.integers(100, 100_000, count)
    quantity = random.integers(1, 20, count, dtype=np.int32)
    customer = pa.array(random.integers(0, 1_000_000, count)).cast(pa.string())
    created = YEAR_START_MICROS + ids * 1_000_000 + random.integers(0, 1_000_000, count)
    return pa.table(
        {
            "id": ids,
            "email": pc.binary_join_element_wise("customer-", customer, "@example.com", ""),
            "status": STATUSES.take(random.integers(0, len(STATUSES), count)),
            "quantity": quantity,
            "price": cents / 100,
            "total": pa.array(cents * quantity / 100).cast(pa.decimal128(12, 2)),
            "created": pa.array(created, pa.timestamp("us", "UTC")),
            "gift": random.random(count) < 0.1,
        }
    )


folder = sys.argv[1]
large_commits, rows_each, single_row_commits = map(int, sys.argv[2:])
next_id = 0
for count in [rows_each] * large_commits + [1] * single_row_commits:
    write_deltalake(folder, orders(next_id, count), mode="append", configuration={"delta.enableChangeDataFeed": "true"})
    next_id += count
