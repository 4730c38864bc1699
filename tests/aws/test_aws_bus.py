"""An EventBridge bus as a destination."""

import json

from standardwebhooks import Webhook

from rig.checks import wait_for


class Bus:
    """A bus with the rule that docs/deploy.md shows, and a queue behind it."""

    def __init__(self, emulator, name):
        events, self.sqs = emulator.client("events"), emulator.client("sqs")
        self.queue, self.received = self.sqs.create_queue(QueueName=name)["QueueUrl"], []
        arn = self.sqs.get_queue_attributes(QueueUrl=self.queue, AttributeNames=["QueueArn"])["Attributes"]["QueueArn"]
        events.create_event_bus(Name=name)
        events.put_rule(Name="shop", EventBusName=name, EventPattern=json.dumps({"source": ["mustit.crawler"]}))
        events.put_targets(Rule="shop", EventBusName=name, Targets=[{"Id": "queue", "Arn": arn}])

    def events(self):
        messages = self.sqs.receive_message(QueueUrl=self.queue, MaxNumberOfMessages=10, VisibilityTimeout=600)
        self.received += [json.loads(message["Body"]) for message in messages.get("Messages", [])]
        return self.received


def test_events_reach_the_bus_and_a_large_one_points_to_the_api(emulator, deploy, market):
    bus, stack = Bus(emulator, "catalogue"), deploy(WebhookUrl="", EventBusName="catalogue")
    small, large = market.add("shop", 2)
    description = "<p>" + "가죽 " * 60_000 + "끝</p>"
    market.edit(large, description=description)
    stack.register("shop")
    stack.crawl("shop")
    stack.tick_until("two events", lambda: len(bus.events()) == 2)

    assert {event["detail-type"] for event in bus.events()} == {"PRODUCT_CREATED"}
    details = {event["detail"]["data"]["product"]["itemNo"]: event["detail"] for event in bus.events()}
    assert details[small]["data"]["product"]["price"] == market.items()[small]["price"]
    path = f"/v1/events/{details[large]['id']}"
    assert details[large]["data"]["href"] == stack.outputs["ApiUrl"] + path
    assert "description" not in details[large]["data"]["product"]
    assert stack.get(path)["data"]["product"]["description"] == description

    stack.ok("POST", "/v1/webhook/test")
    wait_for("the sample", lambda: bus.events()[-1]["detail-type"] == "WEBHOOK_TEST")


def test_events_wait_for_a_bus_that_does_not_exist_yet(emulator, deploy, market, calls):
    stack = deploy(WebhookUrl="", EventBusName="late")
    market.add("shop", 1)
    stack.register("shop")
    stack.crawl("shop")
    stack.tick_until("the problem", lambda: stack.metrics()[-1]["FailingDeliveries"] == 1)
    assert stack.metrics()[-1]["WaitingEvents"] == 1
    assert not any(call.action == "events:PutEvents" for call in calls)

    bus = Bus(emulator, "late")
    [event] = stack.tick_until("the event", bus.events)
    assert event["detail-type"] == "PRODUCT_CREATED"


def test_added_destinations_get_their_events_and_the_feed_has_them(emulator, deploy, market, receiver):
    bus, stack = Bus(emulator, "shop-prices"), deploy(WebhookUrl="", DestinationBuses="shop-*")
    secret = stack.add_destination("catalogue", receiver.url)["secret"]
    prices = {"name": "prices", "type": "bus", "bus": "shop-prices", "filter": {"on": ["price"]}}
    assert "secret" not in stack.ok("POST", "/v1/destinations", prices)
    item, _ = market.add("shop", 2)
    stack.register("shop")
    stack.crawl("shop")
    market.edit(item, price=912_300)
    stack.crawl("shop")
    stack.tick_until("every event", lambda: len(receiver.events()) == 3 and bus.events())

    feed = stack.get("/v1/feed")["items"]
    assert [event["type"] for event in feed] == ["PRODUCT_CREATED", "PRODUCT_CREATED", "PRODUCT_UPDATED"]
    signed = [Webhook(secret).verify(post.body, post.headers) for post in receiver.posts]
    assert {event["id"]: event for event in signed} == {event["id"]: event for event in feed}
    assert [event["detail"] for event in bus.events()] == feed[2:]
    assert stack.ok("POST", "/v1/destinations/prices/test")["delivered"] is True
    rows = stack.client("dynamodb").get_paginator("scan").paginate(TableName=stack.outputs["TableName"])
    assert secret.removeprefix("whsec_") not in f"{list(rows)}{stack.logs('outbox-relay')}{stack.logs('admin-api')}"
