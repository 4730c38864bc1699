"""`crawlctl backup` and `crawlctl restore`."""

import io
import json
import os
import sqlite3
import stat
import subprocess
import tarfile
import time
from contextlib import closing

import pytest
from cli_support import (
    CRAWLCTL,
    assert_crawl_finishes,
    assert_fails,
    drain,
    json_of,
    requests_once_quiet,
    serve_once,
    start_long_crawl,
    stock,
    text_of,
)

from rig.checks import wait_for


@pytest.fixture(scope="module")
def backup(shop, tmp_path_factory):
    file = tmp_path_factory.mktemp("backup") / "crawler.tar"
    assert json_of(shop.crawler, "backup", file) == {"file": str(file), "bytes": file.stat().st_size}
    return file


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def assert_refused(shop, folder, content, named):
    file, data = folder / "bad.tar", folder / "restored"
    file.write_bytes(content)
    assert_fails(shop.crawler.run("restore", file, "--data", data), 1, named)
    assert list(data.glob("*")) == []


def test_a_backup_taken_during_a_crawl_finishes_it_in_a_new_folder(crawler, market, receiver, tmp_path):
    run, file = start_long_crawl(crawler, market, receiver, 100), tmp_path / "crawler.tar"
    assert "keep it private" in text_of(crawler, "backup", file)
    assert crawler.get(f"/v1/runs/{run}")["completedAt"] is None
    crawler.kill()
    crawler.data, restored_at = tmp_path / "new" / "data", int(time.time())
    assert f"crawlctl serve --data {crawler.data}" in text_of(crawler, "restore", file, "--data", crawler.data)
    assert_crawl_finishes(crawler.start(CRAWLER_POOL_PER_SECOND="1000"), market, receiver, run, restored_at)


def test_a_restored_folder_holds_the_same_data_and_keys(shop, backup, crawler):
    assert json.loads(text_of(crawler, "restore", backup, "--data", crawler.data, "--json"))["data"] == str(
        crawler.data
    )
    key = crawler.data / "token-key"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (backup, crawler.data, key)] == [0o600, 0o700, 0o600]
    assert key.read_text() == (shop.crawler.data / "token-key").read_text()
    archives = [sorted(path.name for path in one.data.glob("archive/*/*/*")) for one in (crawler, shop.crawler)]
    assert archives[0] == archives[1] != []
    crawler.start()
    for path in ("/v1/sellers/shop/schedule", "/v1/sellers/shop/runs", "/v1/sellers/shop/products", "/v1/events"):
        assert crawler.get(path) == shop.crawler.get(path)


def test_after_a_restore_each_seller_is_a_problem_until_it_is_resynced(crawler, market, receiver, tmp_path):
    def restored():
        found = json_of(crawler, "status")["problems"]
        return {problem["sellerId"]: problem["action"] for problem in found if problem["kind"] == "RESTORED"}

    items, file = market.add("one", 2) + market.add("two", 2), tmp_path / "crawler.tar"
    crawler.start()
    for seller in ("one", "two"):
        crawler.register(seller)
        crawler.crawl(seller)
    drain(crawler)
    text_of(crawler, "backup", file)
    # The backup knows nothing of this product, but the receiver does.
    items += market.add("one", 1)
    crawler.crawl("one")
    drain(crawler)
    crawler.kill()
    receiver.accepted.clear()

    crawler.data, restored_at = tmp_path / "restored", int(time.time())
    assert "crawlctl sellers resync" in text_of(crawler, "restore", file, "--data", crawler.data)
    assert_fails(crawler.start().run("status", "--check"), 3, "crawlctl sellers resync")
    crawler.register("later")
    assert restored() == {seller: f"crawlctl sellers resync {seller}" for seller in ("one", "two")}
    text_of(crawler, "sellers", "resync", "one")
    crawler.crawl("one")
    drain(crawler)
    crawler.kill()
    crawler.start()
    assert list(restored()) == ["two"]
    text_of(crawler, "sellers", "resync", "two")
    events = receiver.wait_for(5)
    assert sorted(event["data"]["product"]["itemNo"] for event in events) == items
    assert min(event["data"]["version"] for event in events) > restored_at
    text_of(crawler, "status", "--check")


def test_a_backup_that_is_cut_short_is_refused(shop, backup, tmp_path):
    with tarfile.open(backup) as tar:
        database = tar.getmember("crawler.db")
    start, end = database.offset_data, database.offset_data + database.size
    for length in (0, 100, 1024, database.offset, start, start + 4096, end - 1):
        assert_refused(shop, tmp_path, backup.read_bytes()[:length], "not a whole backup")


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"sellerId,name\n" * 100, "not a whole backup"),
        (bytes(range(256)) * 8, "not a whole backup"),
        (tar_of({"photo.jpeg": b"\xff\xd8"}), "not a whole backup"),
        (tar_of({"format": b"1\n"}), "not a whole backup"),
        (tar_of({"format": b"99\n", "crawler.db": b"from a later release"}), "99"),
    ],
    ids=["text", "binary", "another tar", "no database", "newer format"],
)
def test_a_foreign_file_is_refused(shop, tmp_path, content, named):
    assert_refused(shop, tmp_path, content, named)


def test_a_folder_in_use_is_not_restored_over(shop, backup, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert_fails(shop.crawler.run("restore", backup, "--data", tmp_path), 1, "not empty")
    assert [path.name for path in tmp_path.iterdir()] == ["notes"]
    assert_fails(shop.crawler.run("restore", tmp_path / "absent.tar", "--data", tmp_path / "new"), 1, "absent.tar")


def test_a_backup_that_fails_leaves_the_earlier_one(shop, tmp_path):
    file = tmp_path / "crawler.tar"
    file.write_text("earlier")
    assert_fails(shop.crawler.run("backup", file, CRAWLER_API_KEY="wrong-key-0123456789"), 4, "CRAWLER_API_KEY")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "earlier")
    assert_fails(shop.crawler.run("backup", tmp_path / "absent" / "crawler.tar"), 1, "cannot write")


@pytest.mark.parametrize("name", ["crawler.db", "token-key", "requests.log", "SHA256SUMS"])
def test_a_backup_with_one_digit_changed_is_refused(shop, backup, tmp_path, name):
    with tarfile.open(backup) as tar:
        start = tar.getmember(name).offset_data
    content = bytearray(backup.read_bytes())
    start = content.index(b'"price":', start) if name == "crawler.db" else start
    digit = next(at for at in range(start, len(content)) if content[at] in b"12345678")
    content[digit] += 1
    assert_refused(shop, tmp_path, bytes(content), "is not as it was saved")


def test_a_restore_that_is_killed_is_refused_by_serve_and_can_be_run_again(shop, backup, crawler, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with subprocess.Popen([CRAWLCTL, "restore", pipe, "--data", crawler.data]) as restore, open(pipe, "wb") as feed:
        feed.write(backup.read_bytes()[:4096])
        feed.flush()
        wait_for("the first file", (crawler.data / "format").exists)
        restore.kill()
    assert_fails(serve_once(crawler), 1, "has not finished", "crawlctl restore")
    text_of(crawler, "restore", backup, "--data", crawler.data)
    assert crawler.start().get("/v1/sellers/shop/products") == shop.crawler.get("/v1/sellers/shop/products")


def test_the_hourly_limit_holds_across_a_restore(crawler, market, tmp_path):
    market.add("shop", 300)
    crawler.start(CRAWLER_AGENT_PER_HOUR="10", CRAWLER_WEBHOOK_URL="").register("shop")
    text_of(crawler, "backup", tmp_path / "crawler.tar")
    crawler.start_run("shop")
    wait_for("most of the hour's requests", lambda: len(market.log()) > 400)
    crawler.kill()
    crawler.data = tmp_path / "restored"
    text_of(crawler, "restore", tmp_path / "crawler.tar", "--data", crawler.data)
    crawler.start().start_run("shop")
    assert len(requests_once_quiet(crawler, market)) <= 500


@pytest.fixture
def long_backup(crawler, market, tmp_path):
    """A backup that has begun to copy 300 MB, a product that may be checked, and a way to find the copy."""
    [item] = stock(crawler.start(), market, 1)
    crawler.kill()
    with closing(sqlite3.connect(crawler.data / "crawler.db")) as database, database:
        ballast = "INSERT INTO items (pk, sk, kind, body) VALUES ('BALLAST', ?, 'text', hex(zeroblob(150000)))"
        database.executemany(ballast, [(str(row),) for row in range(1000)])
    crawler.start()

    def copied():
        return sum(file.stat().st_size for file in crawler.data.glob(".tmp*/crawler.db"))

    with subprocess.Popen([CRAWLCTL, "backup", tmp_path / "crawler.tar"], env=crawler.env) as backup:
        crawler.child.wait_until("begin the copy", copied, every=0.001)
        yield item, copied
        backup.kill()


def test_checks_are_answered_while_the_database_is_copied(crawler, long_backup):
    item, copied = long_backup
    crawler.ok("POST", f"/v1/products/{item}/check", {"maxAgeSeconds": 300})
    assert 0 < copied() < 300_000_000


def test_the_copy_that_a_killed_backup_leaves_is_gone_after_the_restart(crawler, long_backup):
    _, copied = long_backup
    crawler.kill()
    assert copied()
    crawler.start()
    assert list(crawler.data.glob(".tmp*")) == []
