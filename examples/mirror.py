"""Keeps a SQLite copy of the catalogue from the feed. Each run catches up and ends, so it suits cron.

CRAWLER_API_URL=http://127.0.0.1:8080 CRAWLER_API_KEY=... python examples/mirror.py catalogue.db
"""

import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

Json = dict[str, Any]
# A removal keeps its row, so that an older version cannot bring the product back.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS products (item_no INTEGER PRIMARY KEY, version INTEGER, removed INTEGER, product TEXT);
    CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY, cursor TEXT);"""
KEEP = """INSERT INTO products VALUES (?, ?, ?, ?) ON CONFLICT (item_no) DO UPDATE
    SET version = excluded.version, removed = excluded.removed, product = excluded.product
    WHERE excluded.version > products.version"""


def get(path: str, **query: str) -> Json:
    url = f"{os.environ['CRAWLER_API_URL'].rstrip('/')}/v1/{path}?{urlencode({'limit': 200, **query})}"
    with urlopen(Request(url, headers={"Authorization": f"Bearer {os.environ['CRAWLER_API_KEY']}"}), timeout=60) as r:
        return dict(json.load(r))


def every(path: str) -> Iterator[Json]:
    yield from (page := get(path))["items"]
    while page["nextCursor"]:
        yield from (page := get(path, cursor=page["nextCursor"]))["items"]


def start_over(database: sqlite3.Connection) -> None:
    """The feed does not go back for ever. The cursor is taken first, so what changes during the copy comes after it."""
    with database:
        database.execute("REPLACE INTO feed VALUES (1, ?)", [get("feed", after="now")["cursor"]])
        database.execute("DELETE FROM products")
        for seller in every("sellers"):
            for product in every(f"sellers/{seller['sellerId']}/products"):
                database.execute(KEEP, [product["itemNo"], product["version"], product["removed"], json.dumps(product)])


def read_page(database: sqlite3.Connection) -> bool:
    """Returns whether there is more. The rows and the cursor commit together, so a crash loses nothing."""
    page = get("feed", after=database.execute("SELECT cursor FROM feed").fetchone()[0])
    with database:
        for event in page["items"]:
            product, is_removed = event["data"]["product"], event["type"] == "PRODUCT_REMOVED"
            database.execute(KEEP, [product["itemNo"], event["data"]["version"], is_removed, json.dumps(product)])
        database.execute("UPDATE feed SET cursor = ?", [page["cursor"]])
    return bool(page["more"])


if __name__ == "__main__":
    database = sqlite3.connect(sys.argv[1])
    if not database.executescript(SCHEMA).execute("SELECT * FROM feed").fetchone():
        start_over(database)
    try:
        while read_page(database):
            pass
    except HTTPError as refusal:
        # The cursor has expired, or the crawler was restored from a backup.
        if refusal.code != HTTPStatus.GONE:
            raise
        start_over(database)
