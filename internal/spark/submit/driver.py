"""The application that probrel passes to spark-submit. It serves requests from a socket, one JSON line each."""

import json
import os
import queue
import socket
import sys
import threading
from typing import Any, TextIO

from pyspark.sql import SparkSession


class Driver:
    """Each public method is a request. All output goes to a staging directory, deleted when the JVM exits."""

    def __init__(self) -> None:
        self.spark: Any = SparkSession.builder.getOrCreate()

    def resolve_path(self, name: str) -> tuple[Any, Any]:
        path = self.spark._jvm.org.apache.hadoop.fs.Path(name)
        return path.getFileSystem(self.spark._jsc.hadoopConfiguration()), path

    def exists(self, name: str) -> bool:
        file_system, path = self.resolve_path(name)
        return file_system.exists(path)

    def stage(self, name: str) -> None:
        file_system, path = self.resolve_path(name)
        file_system.mkdirs(path)
        file_system.deleteOnExit(path)

    def rename(self, old: str, new: str) -> bool:
        file_system, path = self.resolve_path(old)
        return file_system.rename(path, self.resolve_path(new)[1])

    def head(self, uri: str, size: int) -> list[int]:
        path = self.spark._jvm.org.apache.hadoop.fs.Path(self.spark._jvm.java.net.URI(uri))
        stream = path.getFileSystem(self.spark._jsc.hadoopConfiguration()).open(path)
        start = list(stream.readNBytes(size))
        stream.close()
        return start

    def upload(self, view: str, schema: str, local: str, remote: str) -> None:
        file_system, path = self.resolve_path(remote)
        file_system.copyFromLocalFile(self.resolve_path(local)[1], path)
        self.spark.read.json(remote, schema, mode="FAILFAST").createOrReplaceTempView(view)

    def download(self, sql: str, remote: str, local: str) -> None:
        self.spark.sql(sql).write.text(remote, compression="none")
        file_system, path = self.resolve_path(remote)
        file_system.copyToLocalFile(False, path, self.resolve_path(local)[1], True)

    def ship(self, local: str) -> None:
        self.spark.sparkContext.addFile(local)

    def open(self, view: str, path: str, file_format: str, options: dict[str, str]) -> None:
        rows = self.spark.read.load(path, file_format, **options)
        rows.selectExpr("_metadata.file_path AS probrel_uri", "*").createOrReplaceTempView(view)

    def store(self, view: str, sql: str, path: str) -> None:
        self.spark.sparkContext.setJobDescription(view)
        rows = self.spark.sql(sql)
        rows.write.parquet(path)
        self.spark.read.schema(rows.schema).parquet(path).createOrReplaceTempView(view)
        self.spark.sparkContext.setJobDescription(None)

    def query(self, sql: str) -> list[dict[str, Any]]:
        return [row.asDict(True) for row in self.spark.sql(sql).collect()]


def read_requests(lines: TextIO, requests: "queue.Queue[str]") -> None:
    """Queues each of lines, and exits when the socket closes, even during a job."""
    try:
        for line in lines:
            requests.put(line)
    finally:
        os._exit(0)


def main() -> None:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(sys.argv[1])
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=read_requests, args=(connection.makefile(encoding="utf-8"), requests), daemon=True).start()
    driver = Driver()
    while True:
        name, *arguments = json.loads(requests.get())
        try:
            reply = {"result": getattr(driver, name)(*arguments)}
        except Exception as error:  # noqa: BLE001 - Go reports it
            reply = {"error": str(error)}
        connection.sendall(json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    main()
