"""Writes an update-heavy table with Spark, since delta-rs writes no deletion vectors. Usage: make_updates.py FOLDER ORDERS"""

import sys

import spark_session

folder, orders = sys.argv[1:]
spark = spark_session.start()
spark.sql(
    f"""CREATE TABLE delta.`{folder}` USING delta
    TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.enableDeletionVectors = true)
    AS SELECT * FROM delta.`{orders}` VERSION AS OF 4"""
)
for step in range(8):
    spark.sql(f"UPDATE delta.`{folder}` SET quantity = quantity + 1 WHERE id % 5 = {step % 5}")
for step in range(2):
    spark.sql(f"DELETE FROM delta.`{folder}` WHERE id % 20 = {step}")
