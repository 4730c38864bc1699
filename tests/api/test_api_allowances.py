"""How often an adaptive seller is swept, and allowances that the pool cannot meet."""

from api_support import assert_problem, problems, stock

SELLER = "/v1/sellers/shop"


def test_sweeps_are_as_frequent_as_asked_while_a_fifth_of_the_allowance_affords_them(crawler, market):
    def after(**patch):
        seller = crawler.ok("PATCH", SELLER, patch)
        return seller["sweepMinutes"], seller["requests"]["sweepEveryMinutes"]

    assert crawler.start().register("other", sweepMinutes=1_440)["sweepMinutes"] == 1_440
    stock(crawler, market, 2)
    assert after(mode="adaptive", dailyRequests=10_000) == (30, 30)
    assert after(sweepMinutes=5) == (5, 5)
    assert after(dailyRequests=120) == (5, 60)
    assert after(sweepMinutes=90) == (90, 90)


def test_a_sweep_interval_out_of_range_is_refused(crawler):
    crawler.start().register("shop")
    for minutes in (4, 1_441, 0, -30, 7.5, "30"):
        assert_problem(crawler.call("PATCH", SELLER, {"sweepMinutes": minutes}), 422, "sweepMinutes")
        new = {"sellerId": "new", "name": "New", "sweepMinutes": minutes}
        assert_problem(crawler.call("POST", "/v1/sellers", new), 422, "sweepMinutes")
    assert crawler.get(SELLER)["sweepMinutes"] == 30


def test_allowances_beyond_what_routine_reads_get_are_a_problem_while_they_are_scheduled(crawler, market):
    # 50 agents at 80 an hour send 96,000 requests a day, of which a tenth is reserved.
    crawler.start(CRAWLER_AGENT_PER_HOUR="80")
    for seller in ("shop", "other"):
        market.add(seller, 1)
        crawler.register(seller, mode="adaptive", dailyRequests=43_200, schedule=True)
    crawler.register("unscheduled", mode="adaptive", dailyRequests=1_000_000)
    assert problems(crawler) == {}
    crawler.ok("PATCH", SELLER, {"dailyRequests": 43_201})
    problem = problems(crawler)["OVERCOMMITTED"]
    assert (problem["severity"], problem["sellerId"]) == ("WARNING", None)
    assert all(figure in problem["message"].replace(",", "") for figure in ("86401", "86400"))
    crawler.ok("PATCH", f"{SELLER}/schedule", {"status": "INACTIVE"})
    assert problems(crawler) == {}
    crawler.ok("PATCH", f"{SELLER}/schedule", {"status": "ACTIVE"})
    assert "OVERCOMMITTED" in problems(crawler)
    crawler.ok("POST", f"{SELLER}/retire")
    assert "OVERCOMMITTED" not in problems(crawler)
