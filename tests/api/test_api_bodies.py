"""Request bodies are read as their JSON Schema says, whatever the client's language."""

from api_support import assert_problem

SELLER = "/v1/sellers/shop"


def test_a_whole_number_may_be_written_with_a_point_and_a_fraction_is_refused_in_plain_words(crawler):
    seller = crawler.start().register("shop", sweepMinutes=261.0, priceGuard={"dropPercent": 40.0})
    assert (seller["sweepMinutes"], seller["priceGuard"]["dropPercent"]) == (261, 40)
    assert_problem(crawler.call("PATCH", SELLER, {"dailyRequests": 660.5}), 422, "dailyRequests", "whole number")


def test_a_list_does_not_pass_for_an_object(crawler):
    crawler.start().register("shop")
    assert_problem(crawler.call("PATCH", SELLER, {"priceGuard": [40, 3]}), 422, "priceGuard")
    assert_problem(crawler.call("PUT", "/v1/demand", {"items": [[1, 2]]}), 422, "items")
