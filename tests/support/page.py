"""Reads the data in an HTML page, without a browser."""

import base64
import itertools
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

from .tool import Row


def blocks(page: str, role: str) -> list[Any]:
    pattern = rf'<script type="application/json" data-role="{role}">(.*?)</script>'
    return [json.loads(text) for text in re.findall(pattern, page, re.DOTALL)]


def varints(data: bytes) -> Iterator[int | None]:
    code = shift = 0
    for byte in data:
        code, shift = code | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield None if not code else code // 2 if code % 2 else -code // 2
            code = shift = 0


def unpack(column: Row, packed: Row) -> list[int | None]:
    values = list(varints(zlib.decompress(base64.b64decode(packed["bytes"]))))
    if column["unit"] != "time":
        return values
    return [int(packed["first"]) + time for time in itertools.accumulate(v or 0 for v in values)]


def rows(table: Row) -> list[Row]:
    names = [column["name"] for column in table["columns"]]
    if "packed" in table:
        return [
            dict(zip(names, row)) for row in zip(*map(unpack, table["columns"], table["packed"]))
        ]
    return [dict(zip(names, row[1:])) for row in table["rows"]]


def tables(page: str) -> dict[str, list[Row]]:
    return {table["name"]: rows(table) for table in blocks(page, "table")}
