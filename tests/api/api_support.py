"""Steps and checks that the API tests share."""

import http.client
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from rig.checks import wait_for

UNKNOWN_ID = "00000000-0000-4000-8000-000000000000"


def pages(crawler, path, **query):
    """Every page of a list."""
    page = crawler.get(f"{path}?{urlencode(query)}")
    found = [page["items"]]
    while page["nextCursor"] is not None:
        assert len(found) < 500, "the list does not end"
        page = crawler.get(f"{path}?{urlencode(query | {'cursor': page['nextCursor']})}")
        found.append(page["items"])
    return found


def listed(crawler, path, **query):
    return [item for page in pages(crawler, path, **query) for item in page]


def exchange(crawler, method, path, authorization=None):
    """The status, the headers and the body's bytes."""
    connection = http.client.HTTPConnection(crawler.url.removeprefix("http://"), timeout=60)
    try:
        connection.request(method, path, headers={"Authorization": authorization} if authorization else {})
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


def assert_problem(reply, status, *named):
    """An RFC 9457 problem whose detail holds each of `named`."""
    assert reply[0] == status, reply
    problem = reply[1]
    assert set(problem) == {"type", "title", "status", "detail", "details"}
    assert problem["status"] == status
    assert all(name in problem["detail"] for name in named), problem


def deliveries(crawler):
    return crawler.get("/v1/status")["deliveries"]


def drain(crawler):
    wait_for("deliveries to end", lambda: deliveries(crawler)["waiting"] == 0)


def feed(crawler, after=None, limit=1000):
    """Every event that the feed has now, and the cursor after them."""
    events = []
    while True:
        page = crawler.get(f"/v1/feed?limit={limit}" + (f"&after={after}" if after else ""))
        assert len(page["items"]) <= limit
        events, after = events + page["items"], page["cursor"]
        if not page["more"]:
            return events, after


def feed_of(crawler, count):
    """The same, once there are that many. An event is numbered a moment after it is recorded."""
    wait_for(f"{count} events in the feed", lambda: len(feed(crawler)[0]) >= count)
    return feed(crawler)


def destination(crawler, name):
    return crawler.get(f"/v1/destinations/{name}")


def settle(crawler, count, *names):
    """Waits until that many events have been recorded, and these destinations have none left to get."""

    def is_idle(name):
        lag = destination(crawler, name)["lag"]
        return not (lag["unfiltered"] or lag["isReadingCatalogue"] or lag["waiting"])

    feed_of(crawler, count)
    wait_for("deliveries to end", lambda: all(map(is_idle, names)))


def item_of(event):
    return event["data"]["product"]["itemNo"]


def restore(crawler, backup, folder):
    """Starts the crawler again, in a new data folder."""
    crawler.kill()
    crawler.data = folder
    crawler.run("restore", backup, "--data", folder).check_returncode()
    crawler.start()


def problems(crawler):
    """By kind. Each is checked for what every problem must have."""
    found = crawler.get("/v1/status")["problems"]
    for problem in found:
        assert problem["severity"] in ("CRITICAL", "WARNING")
        assert problem["advice"] and problem["action"].startswith("crawlctl ")
    return {problem["kind"]: problem for problem in found}


def stock(crawler, market, count, seller="shop"):
    """Registers and crawls a seller of `count` products, and returns their numbers."""
    items = market.add(seller, count)
    crawler.register(seller)
    assert crawler.crawl(seller)["status"] == "COMPLETED"
    return items


def seconds_until(time):
    return (datetime.fromisoformat(time) - datetime.now(UTC)).total_seconds()


def has_passed_since(start, time):
    """Whether `time`, which the API gives in whole milliseconds, lies between `start` and now."""
    return start - timedelta(milliseconds=1) <= time <= datetime.now(UTC)


def wait_until_older(time, seconds):
    wait_for(f"{time} to be {seconds} s ago", lambda: seconds_until(time) < -seconds - 0.001)


def search(crawler, **query):
    """The item numbers that a search gives."""
    return [product["itemNo"] for product in listed(crawler, "/v1/products", **query)]
