"""`crawlctl backup` and `crawlctl restore`."""

import io
import json
import stat
import tarfile
import time

import pytest
from cli_support import assert_crawl_finishes, assert_fails, drain, json_of, start_long_crawl, text_of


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
