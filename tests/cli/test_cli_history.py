"""`CRAWLER_HISTORY_DAYS`. Nobody can wait a week, so this reads the expiry times in the table."""

import sqlite3
import time
from contextlib import closing

from cli_support import assert_fails, drain, serve_once, stock


def days_kept(crawler):
    """Stops `serve`, and gives the days that are left to each event, and to the longest-lived row that expires."""
    drain(crawler)
    crawler.kill()
    with closing(sqlite3.connect(crawler.data / "crawler.db")) as database:
        rows = database.execute("SELECT sk, ttl FROM items WHERE ttl NOTNULL")
        days = [(key, round((expiry - time.time()) / 86_400)) for key, expiry in rows]
    return sorted(left for key, left in days if key.startswith("EVENT#")), max(left for _, left in days)


def test_the_default_is_a_year_and_a_change_applies_from_then_on(crawler, market):
    [item] = stock(crawler.start(), market, 1)
    assert days_kept(crawler)[0] == [365]
    market.sell_out(item)
    crawler.start(CRAWLER_HISTORY_DAYS="7").crawl("shop")
    assert days_kept(crawler)[0] == [7, 365]


def test_nothing_that_expires_is_kept_much_longer(crawler, market):
    stock(crawler.start(CRAWLER_HISTORY_DAYS="100"), market, 2)
    events, longest = days_kept(crawler)
    assert (events, longest <= 101) == ([100, 100], True)


def test_values_out_of_range_are_refused(crawler):
    for name, values in {
        "CRAWLER_HISTORY_DAYS": ["6", "3651", "1y"],
        "CRAWLER_RESERVE_SHARE": ["-0.1", "0.6", "10%"],
    }.items():
        for value in values:
            assert_fails(serve_once(crawler, **{name: value}), 1, name)
    assert not crawler.data.exists()
