"""Keys, and what each role is shown."""

import pytest
from playwright.sync_api import expect

from rig.client import call

FOR_READERS = {"Search", "Export to Excel", "Export CSV", "Export JSONL", "Get a cursor", "Previous", "Next"}
FOR_SHOPS = FOR_READERS | {"Check", "Check now", "Refresh", "Set a weight", "Upload weights", "Change"}


def test_a_key_is_shown_once_works_and_is_deleted(console, crawler):
    crawler.start()
    console.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    console.sign_in("keys")
    console.press("Add key")
    console.fill({"Name": "storefront", "Role": "Shop: also check, refresh, set demand and reserve"})
    console.press("Add key", console.dialog)
    console.press("Copy")
    expect(console.dialog).to_contain_text("Copied")
    key = console.page.evaluate("navigator.clipboard.readText()")
    assert call("GET", f"{crawler.url}/v1/me", key=key) == (200, {"name": "storefront", "role": "shop"})
    console.press("Close")
    expect(console.dialog).to_have_count(0)
    assert key not in console.page.content()

    console.press("Delete the key storefront")
    console.press("Delete key")
    expect(console.main).to_contain_text("No keys have been added")
    assert call("GET", f"{crawler.url}/v1/me", key=key)[0] == 401


def test_deleting_ones_own_key_warns_and_signs_out(console, crawler):
    console.tolerate(401)
    key = crawler.start().ok("POST", "/v1/keys", {"name": "mine", "role": "admin"})["key"]
    console.sign_in("keys", key)
    console.press("Delete the key mine")
    expect(console.dialog).to_contain_text("You are signed in with it")
    console.press("Delete key")
    expect(console.title()).to_have_text("Sign in")


@pytest.mark.parametrize(("role", "allowed"), [("read", FOR_READERS), ("shop", FOR_SHOPS)])
def test_a_role_sees_only_the_commands_that_it_may_give(console, crawler, market, receiver, items, role, allowed):
    receiver.answer = lambda _event: 500
    market.edit(items[7], name="고친 이름")
    market.slash_prices(items[:7])
    crawler.crawl("atelier")
    crawler.add_destination("shop", receiver.url)
    crawler.ok("PUT", "/v1/demand", {"items": [{"itemNo": items[0], "weight": 5}]})
    crawler.ok("PATCH", "/v1/status", {"crawlPaused": True})
    run = crawler.start_run("atelier")
    key = crawler.ok("POST", "/v1/keys", {"name": "staff", "role": role})["key"]
    # An admin's session must leave nothing behind.
    console.sign_in()
    console.press("Sign out")
    console.sign_in(key=key)

    seen = set()
    sections = ["sellers", "products", "changes", "holds", "checks", "demand", "destinations", "deliveries", "agents"]
    for route, title in [
        ("", "Overview"),
        *((section, section.capitalize()) for section in [*sections, "purchases", "keys"]),
        ("offers", "Offer rules"),
        ("sellers/atelier", "아뜰리에"),
        (f"runs/{run}", "Full run"),
        (f"products/{items[0]}", "00001"),
    ]:
        console.open(route, title)
        seen |= set(console.page.locator(".content button").all_inner_texts())
    assert seen | {"Previous", "Next"} == allowed

    console.page.reload()
    expect(console.page.get_by_role("banner")).to_contain_text(f"staff ({role.capitalize()})")
    navigation = console.page.get_by_role("navigation")
    expect(navigation.get_by_role("link", name="Keys")).to_have_count(0)
    expect(navigation.get_by_role("link", name="Checks")).to_have_count(int(role == "shop"))
