"""Batches of tasks, through the queue and the deployed worker."""

import time
from collections import Counter

from rig.checks import wait_for
from rig.proxy import MarketProxy
from rig.template import sample_event


def product_reads(market):
    return Counter((request["item"], request["route"]) for request in market.log() if "item" in request)


def each_once(items):
    return {(item, route): 1 for item in items for route in ["detail", "options"]}


def test_fifty_tasks_are_three_messages_and_one_that_comes_twice_repeats_no_request(stack, market):
    sqs, queue = stack.client("sqs"), stack.ids["TaskQueue"]
    items = market.add("shop", 25)
    stack.register("shop")
    run = stack.list_products("shop")
    with stack.holding_messages():
        assert stack.tick() == []
        assert stack.messages_in("TaskQueue") == 3
        [message] = wait_for(
            "a message", lambda: sqs.receive_message(QueueUrl=queue, VisibilityTimeout=1).get("Messages")
        )
        [sample] = sample_event("task-worker")["Records"]
        twice = [sample | {"messageId": name, "body": message["Body"]} for name in ["first", "second"]]
        assert stack.invoke("task-worker", {"Records": twice}) == {"batchItemFailures": []}

    ended = stack.finish(run)
    assert (ended["status"], ended["completedTasks"], ended["failedTasks"]) == ("COMPLETED", 51, 0)
    assert Counter(task["status"] for task in stack.tasks(run)) == {"COMPLETED": 51}
    wait_for("the queue to empty", lambda: stack.messages_in("TaskQueue") == 0)
    assert product_reads(market) == each_once(items)


def test_a_batch_that_outlasts_its_invocation_goes_on_in_another_and_spends_no_attempt(deploy, market):
    with MarketProxy(market) as proxy:
        stack = deploy(MarketplaceUrl=proxy.url)
        # Less the request timeout and the margins, this leaves three seconds in which a request may start.
        stack.client("lambda").update_function_configuration(FunctionName=stack.ids["TaskWorker"], Timeout=13)
        items = market.add("shop", 5)
        stack.register("shop")
        run = stack.list_products("shop")
        proxy.alter = lambda _target, _reply: time.sleep(1)
        assert stack.tick() == []
        wait_for("the worker to return", lambda: stack.messages_in("TaskQueue") == 0)
        assert len(product_reads(market)) < 10

        proxy.behave()
        ended = stack.finish(run)
    assert (ended["status"], ended["completedTasks"], ended["failedTasks"]) == ("COMPLETED", 11, 0)
    assert {task["retryCount"] for task in stack.tasks(run)} == {0}
    assert product_reads(market) == each_once(items)
    assert [line for line in stack.logs("task-worker") if line["level"] == "ERROR"] == []
