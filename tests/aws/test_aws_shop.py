"""What a shop does through the deployed API: checks, keys, searches, and parting with a seller."""

from rig.checks import wait_for
from rig.client import call


def crawled(stack, market, receiver, count, **fields):
    """Returns the items of the seller `shop`, once each has been announced."""
    items = market.add("shop", count)
    stack.register("shop", **fields)
    assert stack.crawl("shop")["status"] == "COMPLETED"
    stack.tick_until("the first events", lambda: len(receiver.events()) == count)
    wait_for("the workers to return", lambda: stack.messages_in("TaskQueue") == 0)
    return items


def actions_of(function, calls):
    return {call.action for call in calls if call.function == function}


def test_a_check_answers_live_with_neither_the_queue_nor_the_relay(stack, market, receiver, calls):
    item, _ = crawled(stack, market, receiver, 2)
    stored = market.items()[item]
    price, stock = stored["price"] + 1000, dict.fromkeys(stored["stock"], 77)
    market.edit(item, price=price, stock=stock)
    requests = len(market.log())
    calls.clear()

    check = stack.ok("POST", f"/v1/products/{item}/check", {"timeoutSeconds": 20})
    assert (check["availability"], check["reason"], check["price"]) == ("IN_STOCK", None, price)
    assert [option["stock"] for option in check["options"]] == [77] * len(stock)
    assert check["totalStock"] == 77 * len(stock)
    assert {call.function for call in calls} == {"admin-api"}
    assert "s3:PutObject" in actions_of("admin-api", calls)
    assert sorted(request["route"] for request in market.log()[requests:] if "item" in request) == ["detail", "options"]

    requests = len(market.log())
    again = stack.ok("POST", f"/v1/products/{item}/check", {"maxAgeSeconds": 600})
    assert (again["price"], again["checkedAt"], len(market.log())) == (price, check["checkedAt"], requests)

    def announced():
        return [
            event for event in receiver.events()[2:] if event["data"]["product"]["totalStock"] == check["totalStock"]
        ]

    [*_, update] = stack.tick_until("the change", announced)
    assert (update["type"], update["data"]["product"]["price"]) == ("PRODUCT_UPDATED", stored["price"])


def test_without_redis_a_check_is_unknown_and_the_same_instance_recovers(stack, market, receiver, redis):
    [item] = crawled(stack, market, receiver, 1)
    redis.stop()
    requests = len(market.log())
    check = stack.ok("POST", f"/v1/products/{item}/check", {"timeoutSeconds": 20})
    assert (check["availability"], check["reason"], len(market.log())) == ("UNKNOWN", "INTERNAL_ERROR", requests)

    redis.start()
    assert stack.ok("POST", f"/v1/products/{item}/check", {"timeoutSeconds": 20})["reason"] is None


def test_a_shops_key_may_search_and_check_and_no_more_until_it_is_deleted(stack, market, receiver):
    item, _, _ = crawled(stack, market, receiver, 3)
    market.edit(item, name="Quilted lambskin wallet")
    stack.crawl("shop")
    key = stack.ok("POST", "/v1/keys", {"name": "checkout", "role": "shop"})["key"]

    def as_the_shop(method, path, *body):
        return call(method, stack.url + path, *body, key=key)

    assert as_the_shop("GET", "/v1/me") == (200, {"name": "checkout", "role": "shop"})
    status, found = as_the_shop("GET", "/v1/products?q=lambskin%20quilted")
    assert (status, [product["itemNo"] for product in found["items"]]) == (200, [item])
    assert as_the_shop("POST", f"/v1/products/{item}/check", {"timeoutSeconds": 20})[1]["reason"] is None
    assert as_the_shop("PUT", "/v1/demand", {"items": [{"itemNo": item, "weight": 9}]})[1]["updated"] == 1
    assert as_the_shop("POST", "/v1/sellers/shop/retire", {})[0] == 403
    assert key not in f"{stack.logs('admin-api')}"

    stack.ok("DELETE", "/v1/keys/checkout")
    assert as_the_shop("GET", "/v1/me")[0] == 401


def test_a_seller_is_retired_deleted_and_registered_again(stack, market, receiver, calls):
    items = crawled(stack, market, receiver, 3, schedule=True)
    rules = stack.client("events")
    assert stack.call("DELETE", "/v1/sellers/shop")[0] == 409

    assert stack.call("POST", "/v1/sellers/shop/retire", {"expected": 3})[0] == 202
    stack.tick_until("the removals", lambda: len(receiver.events()) == 6)
    removals = {(event["data"]["product"]["itemNo"], event["data"]["reason"]) for event in receiver.events()[3:]}
    assert removals == {(item, "retired") for item in items}

    stack.ok("DELETE", "/v1/sellers/shop")
    assert stack.tick() == []
    assert stack.call("GET", "/v1/sellers/shop")[0] == 404
    assert rules.list_rule_names_by_target(TargetArn=stack.outputs["TriggerArn"])["RuleNames"] == []
    assert "dynamodb:DeleteItem" in actions_of("admin-api", calls)

    stack.register("shop")
    assert stack.crawl("shop")["status"] == "COMPLETED"
    stack.tick_until("the products' return", lambda: len(receiver.events()) == 9)
