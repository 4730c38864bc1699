"""`crawlctl sellers retire` and `delete`."""

from cli_support import assert_fails, drain, json_of, stock, text_of


def test_a_seller_is_retired_deleted_and_registered_again(crawler, market, receiver):
    stock(crawler.start(), market, 3)
    assert_fails(crawler.run("sellers", "delete", "shop"), 1, "retire")
    assert_fails(crawler.run("sellers", "retire", "shop", "--expected", 2), 1, "3 products")
    assert len(json_of(crawler, "products", "list", "shop")) == 3
    assert json_of(crawler, "sellers", "retire", "shop", "--expected", 3) == {"count": 3, "done": True}
    assert text_of(crawler, "events").count("removed with its seller") == 3
    assert text_of(crawler, "sellers", "delete", "shop") == "Deleted shop.\n"
    assert json_of(crawler, "sellers") == []
    assert_fails(crawler.run("sellers", "delete", "shop"), 1, "shop")

    seller = json_of(crawler, "sellers", "add", "shop", "--schedule", "--mode", "adaptive", "--sweep-minutes", 10)
    assert (seller["schedule"]["status"], seller["sweepMinutes"]) == ("ACTIVE", 10)
    crawler.finish(seller["latestRun"]["executionId"])
    drain(crawler)
    assert sorted(event["data"]["reason"] for event in receiver.events()) == sorted(["new", "retired", "returned"] * 3)
