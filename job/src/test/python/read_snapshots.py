"""Reads snapshots with one engine and no reader options, and saves their cells as JSON for QueryEnginesTest.

Usage: read_snapshots.py ENGINE OUTPUT SNAPSHOT...
"""

import base64
import json
import math
import os
import struct
import sys
from datetime import datetime, timedelta, timezone

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def read_duckdb(folder):
    import duckdb

    table = duckdb.sql(f"FROM '{folder}/*.parquet'").to_arrow_table()
    return table.column_names, table.to_pylist()


def read_pyarrow(folder):
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(folder)
    return table.column_names, table.to_pylist()


def read_polars(folder):
    import polars

    frame = polars.read_parquet(f"{folder}/*.parquet")
    return frame.columns, frame.to_dicts()


def read_fastparquet(folder):
    import fastparquet
    import pandas

    frame = fastparquet.ParquetFile(f"{folder}/*.parquet").to_pandas()
    rows = frame.to_dict("records")
    return list(frame.columns), [{name: cell for name, cell in row.items() if not pandas.isna(cell)} for row in rows]


def read_spark(folder):
    # These settings keep Spark on loopback. None of them is about reading.
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ["PYSPARK_PYTHON"] = sys.executable
    import pyspark
    from pyspark.sql import SparkSession, functions

    os.environ["SPARK_HOME"] = os.path.dirname(pyspark.__file__)
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .getOrCreate()
    )
    frame = spark.read.parquet(folder)
    # PySpark would turn a timestamp into local time, so it is fetched as a number.
    times = [name for name, kind in frame.dtypes if kind == "timestamp"]
    rows = [row.asDict() for row in frame.withColumns({name: functions.unix_micros(name) for name in times}).collect()]
    for row in rows:
        row.update({name: EPOCH + timedelta(microseconds=row[name]) for name in times if row[name] is not None})
    return frame.columns, rows


def as_text(cell):
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return "NaN" if math.isnan(cell) else f"bits {struct.unpack('q', struct.pack('d', cell))[0]}"
    if isinstance(cell, (bytes, bytearray)):
        return base64.b64encode(cell).decode()
    if isinstance(cell, datetime):
        # fastparquet gives UTC without saying so, in a pandas type whose differences overflow.
        time = datetime.combine(cell.date(), cell.time(), cell.tzinfo or timezone.utc)
        return f"micros {(time - EPOCH) // timedelta(microseconds=1)}"
    return str(cell)


def main(engine, output, *folders):
    tables = []
    for folder in folders:
        columns, rows = globals()[f"read_{engine}"](folder)
        cells = [{name: as_text(cell) for name, cell in row.items() if cell is not None} for row in rows]
        tables.append({"columns": columns, "rows": cells})
    with open(output, "w") as file:
        json.dump(tables, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
