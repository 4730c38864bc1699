"""What `--wait` and `status` say of a run that cannot go on."""

from cli_support import CRAWLCTL, json_of, stock, text_of

from rig.processes import Child


def wait_on_crawl(crawler, log):
    return Child("crawl --wait", [CRAWLCTL, "crawl", "shop", "--wait"], crawler.env, log=log)


def test_a_pause_is_named_with_its_mend_and_the_wait_goes_on(crawler, market, tmp_path):
    stock(crawler.start(), market, 2)
    crawler.pause_crawling()
    log = tmp_path / "wait.log"
    with wait_on_crawl(crawler, log) as command:
        command.wait_until("name the pause", lambda: "`crawlctl resume`" in log.read_text())
        assert "left" not in log.read_text()
        crawler.pause_crawling(False)
        assert command.process.wait(30) == 0


def test_what_the_marketplace_answered_is_shown_with_the_next_try(crawler, market, tmp_path):
    market.set_outage(503)
    crawler.start(CRAWLER_TASK_BACKOFF_SECONDS="600").register("shop")
    log = tmp_path / "wait.log"
    with wait_on_crawl(crawler, log) as command:
        command.wait_until("name the answer", lambda: "next try" in log.read_text())
    for shown in (log.read_text(), crawler.run("status").stdout):
        assert "503" in shown and "next try" in shown


def test_the_time_left_allows_for_a_spent_budget(crawler, market, tmp_path):
    market.add("shop", 150)
    crawler.start(CRAWLER_AGENT_PER_HOUR="2").register("shop")
    log = tmp_path / "wait.log"
    with wait_on_crawl(crawler, log) as command:
        command.wait_until("name the budget", lambda: "is spent" in log.read_text())
    assert "hours left" in next(line for line in log.read_text().splitlines() if "is spent" in line)


def test_a_listing_run_reads_no_product(crawler, market):
    [item] = stock(crawler.start(), market, 1)
    market.edit(item, price=1_991_300)
    before = len(market.log())
    run = json_of(crawler, "crawl", "shop", "--listing", "--wait")
    assert (run["kind"], run["status"], market.reads(before)) == ("LISTING", "COMPLETED", [])
    assert "1,991,300" in text_of(crawler, "products", "list", "shop")
