"""`crawlctl serve` on the data of earlier releases, when their upgrade is cut short."""

import gzip
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest
from cli_support import CRAWLCTL, text_of

from rig.paths import ROOT
from rig.processes import Child

FIXTURES = ROOT / "shared" / "local" / "tests" / "fixtures"
BALLAST_ROWS = 60_000


def count(crawler, table):
    with closing(sqlite3.connect(crawler.data / "crawler.db")) as database:
        return database.execute(f"SELECT count(*) FROM {table} WHERE pk LIKE '%BALLAST'").fetchone()[0]


@pytest.fixture(params=[1, 2], autouse=True)
def released(request, crawler, tmp_path):
    """With rows added, so that the upgrade takes a while. The last of them are only in the write-ahead log."""
    backup = tmp_path / "backup.tar"
    backup.write_bytes(gzip.decompress((FIXTURES / f"format-{request.param}.tar.gz").read_bytes()))
    text_of(crawler, "restore", backup, "--data", crawler.data)
    file, log = crawler.data / "crawler.db", crawler.data / "crawler.db-wal"
    with closing(sqlite3.connect(file)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
        item = "json_object('pk', json_object('S', 'BALLAST'), 'sk', json_object('S', ?1))"
        insert = f"INSERT INTO crawler (pk, sk, item_json, item_size) VALUES ('S:BALLAST', 'S:' || ?1, {item}, 20)"
        database.executemany(insert, [(str(row),) for row in range(BALLAST_ROWS)])
        database.commit()
        as_if_killed = {path: path.read_bytes() for path in (file, log)}
    for path, content in as_if_killed.items():
        path.write_bytes(content)


def serve_command(crawler):
    return [CRAWLCTL, "serve", "--data", crawler.data, "--listen", "127.0.0.1:0"]


def assert_opens_whole(crawler):
    assert crawler.start().get("/v1/products/117000001")["price"] == 39_000
    crawler.kill()
    assert "upgrading the database" in crawler.log.read_text()
    assert count(crawler, "items") == BALLAST_ROWS
    assert not (crawler.data / "crawler.db.new").exists()


def test_a_kill_loses_nothing_and_the_next_start_goes_on(crawler):
    with Child("serve", serve_command(crawler), crawler.env) as serve:
        serve.wait_until("begin the copy", (crawler.data / "crawler.db.new").exists, every=0.001)
    # An earlier release refuses a folder by this file.
    assert (crawler.data / "format").read_text().strip() == "3"
    assert count(crawler, "crawler") == BALLAST_ROWS
    assert_opens_whole(crawler)


@pytest.mark.parametrize("log_is_folded_in", [False, True])
def test_a_full_disk_is_named_and_loses_nothing(crawler, log_is_folded_in):
    if log_is_folded_in:
        count(crawler, "crawler")
    result = subprocess.run(
        serve_command(crawler),
        env=crawler.env,
        capture_output=True,
        text=True,
        timeout=60,
        # Python ignores the signal that the limit sends, and so will `serve`.
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)),
    )
    assert (result.returncode, "Nothing is lost" in result.stderr, "free space" in result.stderr) == (1, True, True)
    assert not (crawler.data / "crawler.db.new").exists()
    assert_opens_whole(crawler)
