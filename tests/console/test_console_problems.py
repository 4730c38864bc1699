"""Problems with their advice and their way out, and runs that were cut short."""

from playwright.sync_api import expect

from rig.checks import wait_for


def test_an_empty_seller_is_opened_and_crawled_again(console, crawler, market):
    crawler.start().register("atelier")
    crawler.crawl("atelier")
    console.sign_in()
    problems = console.card("Needs attention")
    expect(problems).to_contain_text("Empty seller")
    problems.get_by_role("link", name="Open the seller").click()
    expect(console.title()).to_have_text("atelier")
    market.add("atelier", 1)
    console.press("Crawl now", problems)
    expect(problems).to_have_count(0)


def test_a_restored_seller_is_resynced_from_the_overview(console, crawler, items, tmp_path):
    file = tmp_path / "crawler.tar"
    assert crawler.run("backup", file).returncode == 0
    crawler.kill()
    crawler.data = tmp_path / "restored"
    assert crawler.run("restore", file, "--data", crawler.data).returncode == 0
    crawler.start()
    console.sign_in()
    expect(console.card("Needs attention")).to_contain_text("Restored")
    console.press("Resync")
    console.press("Resync", console.dialog)
    expect(console.main).to_contain_text("Nothing needs attention")


def test_critical_problems_come_first_and_each_leads_somewhere(console, crawler):
    def problem(kind, severity, seller, **details):
        # The API's words say nothing, so all that is shown must come from the details.
        text = {"message": f"About {kind}", "advice": f"Advice on {kind}", "action": "crawlctl status"}
        return {"kind": kind, "severity": severity, "sellerId": seller, "details": details, **text}

    status = crawler.start().get("/v1/status")
    status["problems"] = [
        problem("FAILING_PRODUCTS", "WARNING", "atelier", reason="failingProducts", count=2, itemNos=[117, 118]),
        problem("UNREADABLE_DATA", "WARNING", "atelier", reason="staleValues", count=1, itemNos=[5], executionId=None),
        problem("UNREADABLE_DATA", "WARNING", "milano", reason="unreadableRun", executionId="r1"),
        problem("MARKETPLACE_DOWN", "WARNING", None, reason="marketplaceDown", since="2020-03-01T00:30:00Z", cause="x"),
        problem("ALLOWANCE_TOO_SMALL", "WARNING", "atelier", reason="allowanceTooSmall", smallest=1200),
        problem("STORAGE_TROUBLE", "CRITICAL", None, reason="storageFailing", cause="disk full"),
    ]
    console.page.route("**/v1/status", lambda route: route.fulfill(json=status))
    console.sign_in()
    rows = console.card("Needs attention").get_by_role("listitem")
    titles = ["Storage trouble Critical", "Failing products Warning", "Unreadable data Warning"]
    titles += ["Unreadable data Warning", "Marketplace down Warning", "Allowance too small Warning"]
    expect(rows.get_by_role("heading")).to_have_text(titles)
    expect(rows.first).to_contain_text("If the disk is full, free some space")
    targets = [link.get_attribute("href") for link in rows.get_by_role("link").all()]
    assert targets == ["#/sellers", "#/products/117", "#/sellers/atelier", "#/runs/r1", "#/sellers"]
    expect(rows.nth(4)).to_contain_text("The marketplace has not worked since 1 Mar 2020, 09:30: x")
    expect(rows.last).to_contain_text("atelier has outgrown its requests a day; the smallest that would do is 1,200")
    expect(rows.last.get_by_role("button")).to_have_text("Allow 1,200 a day")


def test_a_destination_that_said_it_is_gone_is_tested_and_resumed(console, crawler, market, new_receiver):
    shop = new_receiver(410)
    crawler.start().add_destination("storefront", shop.url)
    market.add("atelier", 1)
    crawler.register("atelier")
    crawler.crawl("atelier")
    wait_for("the problem", lambda: crawler.get("/v1/status")["problems"])
    console.sign_in()
    problems = console.card("Needs attention")
    expect(problems.get_by_role("button")).to_have_text(["Test storefront", "Resume storefront"])
    console.press("Test storefront", problems)
    wait_for("the sample", lambda: b"WEBHOOK_TEST" in shop.posts[-1].body)
    shop.answer = lambda _event: 204
    console.press("Resume storefront", problems)
    expect(problems).to_have_count(0)
    assert [event["type"] for event in shop.wait_for(1)] == ["PRODUCT_CREATED"]


def test_a_cancelled_run_shows_what_it_read_and_no_failure(console, crawler, market, receiver):
    market.add("atelier", 200)
    crawler.start(CRAWLER_POOL_PER_SECOND="40").register("atelier")
    run = f"/v1/runs/{crawler.start_run('atelier')}"
    receiver.wait_for(3)
    crawler.ok("POST", f"{run}/cancel")
    wait_for("every task to end", lambda: crawler.get(run)["completedTasks"] == 401)
    console.sign_in("sellers/atelier")
    read, cancelled = crawler.get("/v1/sellers/atelier")["totalProductCount"], crawler.get(run)["cancelledTasks"]
    expect(console.figure("Products")).to_contain_text(f"{read} and {200 - read} not yet read")
    expect(console.card("Runs").locator("[data-label=State]")).to_contain_text("Cancelled")
    expect(console.card("Runs")).not_to_contain_text("failed", ignore_case=True)

    console.card("Runs").get_by_role("link", name=f"{cancelled} cancelled tasks").click()
    expect(console.figure("Success rate")).to_contain_text(f"0 tasks failed, {cancelled} cancelled")
    expect(console.card("Cancelled tasks").locator("[data-label=State]")).to_have_text(["Cancelled"] * 20)
