"""Reads or changes an Iceberg table with pyiceberg: METADATA read FILTER, METADATA pause, or METADATA change. Prints JSON."""

import datetime
import decimal
import json
import sys
import uuid

import pyarrow
from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io.pyarrow import ArrowScan
from pyiceberg.serializers import ToOutputFile
from pyiceberg.table import CommitTableResponse, StaticTable, Table
from pyiceberg.table.update import update_table_metadata


def as_query_gives(value):
    if isinstance(value, datetime.datetime):
        precision = "microseconds" if value.microsecond % 1000 else "milliseconds" if value.microsecond else "seconds"
        return value.isoformat(timespec=precision).replace("+00:00", "Z")
    is_long = isinstance(value, int) and abs(value) >= 2**53
    return str(value) if is_long or isinstance(value, (datetime.date, decimal.Decimal)) else value


class FileCatalog(NoopCatalog):
    """Writes the next metadata file, and leaves it to the caller to point at it."""

    def commit_table(self, table, requirements, updates):
        metadata = update_table_metadata(table.metadata, updates)
        location = f"{metadata.location}/metadata/{uuid.uuid4()}.metadata.json"
        ToOutputFile.table_metadata(metadata, table.io.new_output(location))
        return CommitTableResponse(metadata=metadata, metadata_location=location)


location, command, *arguments = sys.argv[1:]
table = StaticTable.from_metadata(location)
if command == "read":
    rows = table.scan(row_filter=arguments[0]).to_arrow().to_pylist()
    print(json.dumps([{name: as_query_gives(value) for name, value in row.items()} for row in rows]))
elif command == "pause":
    # Reads one file, waits for the end of its input, and reads the rest.
    scan = table.scan()
    reader = ArrowScan(table.metadata, table.io, scan.projection(), scan.row_filter)
    first, *rest = scan.plan_files()
    ids = reader.to_table([first])["id"].to_pylist()
    print(" ", flush=True)
    sys.stdin.read()
    print(json.dumps(ids + reader.to_table(rest)["id"].to_pylist()))
else:
    table = Table(("shop", "items"), table.metadata, location, table.io, FileCatalog("files"))
    table.delete("id = 2")
    table.append(pyarrow.Table.from_pylist([{"id": id, "name": "theirs"} for id in (5, 6)], table.schema().as_arrow()))
    print(json.dumps(table.metadata_location))
