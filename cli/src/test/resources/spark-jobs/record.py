"""Records Spark streaming jobs for SparkTakeoverTest. Run it in this folder, after benchmarks/run has installed Spark:

    cache=~/.cache/deltafeed-benchmarks
    SPARK_DIST_CLASSPATH="$cache/spark-jars/*" SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON=$cache/conda/bin/python \\
      PYTHONPATH=../../../../../benchmarks/peers $cache/conda/bin/python -B record.py

jobs.tar.gz then holds:

    tables/TABLE                  The table. Orders changed further after the jobs had ended, and visits did not.
    tables/TABLE.id               Its id, from DESCRIBE DETAIL.
    tables/TABLE.rows             Its rows at the end.
    tables/TABLE.changes          All of its changes as Spark reads them, in the JSON of to_json.
    jobs/JOB/batches/N            What batch N delivered, in that JSON.
    jobs/JOB/stops/N/checkpoint   The job's checkpoint while batch N was being written, as a crash would leave it.
    jobs/JOB/stops/end/checkpoint The checkpoint after the job had ended in good order.
"""

import os
import pathlib
import shutil
import tarfile
import tempfile

import spark_session

target = pathlib.Path("jobs.tar.gz").absolute()
work = pathlib.Path(tempfile.mkdtemp())
out = work / "out"
# Spark leaves a warehouse folder where it runs.
os.chdir(work)
spark = spark_session.start()


def table(name):
    return f"delta.`{out}/tables/{name}`"


def save(file, frame):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(row[0] + "\n" for row in frame.selectExpr("to_json(struct(*))").collect()))


def append(name, first):
    """Commits three files, so that a batch of two ends inside the version."""
    rows = spark.range(first, first + 6, numPartitions=3).selectExpr(
        "id", "'new' AS status", "CAST(id + 0.5 AS DECIMAL(9, 2)) AS price", "CAST(NULL AS STRING) AS note"
    )
    rows.write.format("delta").mode("append").save(f"{out}/tables/{name}")


def run(job, name, **options):
    checkpoint, folder = work / job, out / "jobs" / job

    def deliver(frame, batch):
        save(folder / "batches" / str(batch), frame)
        shutil.copytree(checkpoint, folder / "stops" / str(batch) / "checkpoint")

    source = spark.readStream.format("delta").options(**options).load(f"{out}/tables/{name}")
    query = source.writeStream.foreachBatch(deliver).option("checkpointLocation", str(checkpoint)).start()
    query.processAllAvailable()
    query.stop()
    shutil.copytree(checkpoint, folder / "stops" / "end" / "checkpoint", dirs_exist_ok=True)


def without_owner(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def run_jobs():
    run("orders-feed", "orders", readChangeFeed=True, startingVersion=1, maxFilesPerTrigger=1)
    run("orders-feed-snapshot", "orders", readChangeFeed=True, maxFilesPerTrigger=2)
    run("orders-appends", "orders", skipChangeCommits=True, startingVersion=1, maxFilesPerTrigger=2)
    run("visits-snapshot", "visits", maxFilesPerTrigger=2)


for name, has_feed in ("orders", True), ("visits", False):
    spark.sql(
        f"CREATE TABLE {table(name)} (id BIGINT, status STRING, price DECIMAL(9, 2), note STRING) USING delta"
        f" TBLPROPERTIES (delta.enableChangeDataFeed = {has_feed})"
    )
    append(name, 10)
    append(name, 20)
run_jobs()

spark.sql(f"UPDATE {table('orders')} SET status = 'paid' WHERE id IN (10, 12, 24)")
append("orders", 30)
spark.sql(f"DELETE FROM {table('orders')} WHERE id IN (11, 30)")
append("orders", 40)
append("visits", 30)
append("visits", 40)
run_jobs()

spark.sql(f"UPDATE {table('orders')} SET status = 'sent' WHERE id IN (10, 41)")
spark.sql(f"DELETE FROM {table('orders')} WHERE id = 13")
reader = spark.read.format("delta")
for name in "orders", "visits":
    save(out / "tables" / f"{name}.rows", reader.load(f"{out}/tables/{name}"))
    (out / "tables" / f"{name}.id").write_text(spark.sql(f"DESCRIBE DETAIL {table(name)}").first().id)
save(out / "tables/visits.changes", reader.load(f"{out}/tables/visits"))
save(out / "tables/orders.changes", reader.options(readChangeFeed=True, startingVersion=0).load(f"{out}/tables/orders"))

with tarfile.open(target, "w:gz") as archive:
    for file in sorted(out.rglob("*")):
        if file.is_file() and file.suffix != ".crc":
            archive.add(file, file.relative_to(out), filter=without_owner)
spark.stop()
shutil.rmtree(work)
