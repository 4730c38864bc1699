"""`crawlctl serve` on a data folder that is damaged, emptied or full."""

import errno
import resource
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing, contextmanager

import pytest
from cli_support import assert_fails, contents, json_of, requests_once_quiet, serve_once, start_long_crawl

from rig.checks import wait_for

ATTEMPTS = 3
TABLE_LEAF_PAGE = 0x0D


def kinds(crawler):
    return {problem["kind"] for problem in crawler.get("/v1/status")["problems"]}


def most_repeats(requests):
    """Of one request for data."""
    asked = Counter((one["route"], one.get("item"), one.get("page")) for one in requests if one["route"] != "home")
    return max(asked.values(), default=0)


def stop(crawler):
    """The work in hand is finished first."""
    crawler.child.process.terminate()
    assert crawler.child.process.wait(60) == 0


def has_outlasted_the_leases(crawler):
    """Whether `serve` has had more chances to repeat a task than a task has attempts."""
    log = crawler.log.read_text()
    # If the disk had room to take the leases back, releasing their tasks fails instead, at most four times a second.
    rounds_in_a_lease = 4 * int(crawler.env["CRAWLER_LEASE_SECONDS"])
    return max(log.count("recovering leases failed"), log.count("advancing runs failed") - rounds_in_a_lease) > ATTEMPTS


def crawl_and_stop(crawler, market, count):
    market.add("shop", count)
    crawler.start(CRAWLER_WEBHOOK_URL="").register("shop")
    assert crawler.crawl("shop")["status"] == "COMPLETED"
    stop(crawler)


def damage_catalogue_page(file):
    with closing(sqlite3.connect(file)) as database:
        # `serve` does not start without some of their neighbours, so these rows go to the end.
        database.execute("UPDATE items SET rowid = rowid + 1000000 WHERE pk LIKE 'CATALOGUE#%'")
        database.commit()
        # Afterwards the file is the whole database, and no free page holds an old copy of a row.
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [size] = database.execute("PRAGMA page_size").fetchone()
    content = bytearray(file.read_bytes())
    pages = range(size, len(content), size)
    # SQLite rebalances a page with its neighbours, so damage near either end would also stop writes to other rows.
    leaves = [at for at in pages if content[at] == TABLE_LEAF_PAGE and b"CATALOGUE#" in content[at : at + size]]
    assert len(leaves) >= 9
    start = leaves[len(leaves) // 2]
    content[start : start + size] = b"\xff" * size
    file.write_bytes(content)


@pytest.fixture
def full_disk(crawler, tmp_path):
    """A block during which `serve` cannot write: on a small tmpfs, or by a file-size limit if none can be mounted."""
    disk = tmp_path / "disk"
    disk.mkdir()
    crawler.data = disk / "data"

    @contextmanager
    def filled():
        with pytest.raises(OSError) as error, open(disk / "ballast", "wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(2**16))
        assert error.value.errno == errno.ENOSPC
        yield
        (disk / "ballast").unlink()

    @contextmanager
    def limited():
        pid = crawler.child.process.pid
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (2**16, before[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", disk], capture_output=True).returncode:
        crawler.survives_file_limit = True
        yield limited
    else:
        yield filled
        crawler.kill()
        subprocess.run(["umount", disk], check=True)


def test_a_damaged_page_spends_attempts_and_is_a_problem(crawler, market):
    crawl_and_stop(crawler, market, 100)
    damage_catalogue_page(crawler.data / "crawler.db")
    before = len(market.log())
    run = crawler.start().start_run("shop")
    ended = wait_for("the run to end", lambda: crawler.ended_run(run))
    assert ended["status"] == "FAILED"
    path = f"/v1/runs/{run}"
    wait_for("every task to end", lambda: crawler.get(path)["completedTasks"] == ended["totalTasksCreated"])
    assert "STORAGE_TROUBLE" in kinds(crawler)
    assert crawler.run("status", "--check").returncode == 3
    stop(crawler)
    assert most_repeats(market.log()[before:]) <= ATTEMPTS


def test_a_full_disk_is_a_problem_repeats_no_request_without_end_and_loses_nothing(
    crawler, market, receiver, full_disk
):
    run = start_long_crawl(crawler, market, receiver, 150)
    with full_disk():
        wait_for("the problem", lambda: "STORAGE_TROUBLE" in kinds(crawler))
        assert crawler.run("status", "--check").returncode == 3
        wait_for("the leases to run out", lambda: has_outlasted_the_leases(crawler))
        assert most_repeats(market.log()) <= ATTEMPTS
    crawler.finish(run)
    assert crawler.crawl("shop")["status"] == "COMPLETED"
    assert sorted(event["data"]["product"]["itemNo"] for event in receiver.wait_for(150)) == list(market.items())


@pytest.mark.parametrize("harm", ["emptied", "missing"])
@pytest.mark.parametrize("end", ["stopped", "killed"])
def test_a_lost_database_is_refused_and_the_folder_left_untouched(crawler, market, harm, end):
    crawl_and_stop(crawler, market, 1)
    if end == "killed":
        # This leaves a write-ahead log, which SQLite would discard.
        crawler.start().register("other")
        crawler.kill()
    file = crawler.data / "crawler.db"
    if harm == "emptied":
        file.write_bytes(b"")
    else:
        file.unlink()
    before = contents(crawler.data)
    assert_fails(serve_once(crawler), 1, str(file))
    assert contents(crawler.data) == before


@pytest.mark.parametrize("content", [bytes(range(256)) * 4, b"", None], ids=["garbled", "emptied", "missing"])
def test_without_its_record_of_requests_the_hour_is_assumed_spent(crawler, market, content):
    crawler.env["CRAWLER_AGENT_PER_HOUR"] = "80"
    crawl_and_stop(crawler, market, 1)
    file, before = crawler.data / "requests.log", market.log()
    if content is None:
        file.unlink()
    else:
        file.write_bytes(content)
    # The second start must not take the file that the first one wrote for a fresh hour.
    for _ in range(2):
        crawler.start().start_run("shop")
        budget = json_of(crawler, "status")["budget"]
        assert budget["usedLastHour"] == budget["perHour"] == 4_000
        assert requests_once_quiet(crawler, market) == before
        crawler.kill()


def test_a_restart_before_any_request_keeps_the_whole_budget(crawler):
    crawler.start().kill()
    assert crawler.start().get("/v1/status")["budget"]["usedLastHour"] == 0


def test_an_unchanged_crawl_of_large_descriptions_takes_no_more_memory_than_the_first(crawler, market):
    for item in market.add("shop", 40):
        market.edit(item, description=str(item) + "x" * 3_000_000)
    crawler.start(CRAWLER_WEBHOOK_URL="").register("shop")
    peaks = []
    for _ in range(2):
        assert crawler.crawl("shop")["failedTasks"] == 0
        peaks.append(crawler.child.peak_rss_mib())
        stop(crawler)
        crawler.start()
    assert peaks[1] < 1.25 * peaks[0], peaks
