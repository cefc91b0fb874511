"""Spark on this machine's cores, with Delta."""

import os

from pyspark.sql import SparkSession


def start():
    # The defaults, 200 and 50 partitions, are for clusters and would add seconds to each batch.
    cores = str(os.cpu_count())
    return (
        SparkSession.builder.master("local[*]")
        .config("spark.sql.shuffle.partitions", cores)
        .config("spark.databricks.delta.snapshotPartitions", cores)
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .getOrCreate()
    )
