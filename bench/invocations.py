"""Each function's settings, and its event as AWS would send it. An answer that reports trouble ends the benchmark."""

import json
from datetime import UTC, datetime, timedelta

from bench.catalogue import NO_LIMITS, SELLER, OfferReceiver, StockedMarket
from bench.runtime import Function, function_arn
from bench.services import NAME, Services
from rig.client import Json
from rig.receiver import WEBHOOK_SECRET
from rig.serve import API_KEY
from rig.template import sample_event


def settings(services: Services, market: StockedMarket, receiver: OfferReceiver) -> dict[str, dict[str, str]]:
    """As in the template, secrets come from Secrets Manager, which a cold start has to wait for."""
    shared = services.env | NO_LIMITS | {"CRAWLER_MARKETPLACE_URL": market.url}
    keyed = shared | {"CRAWLER_TOKEN_KEY_SECRET_ID": services.add_secret("token-key", "ab" * 32)}
    outward = keyed | {
        "CRAWLER_TRIGGER_ARN": function_arn("schedule-trigger"),
        "CRAWLER_WEBHOOK_URL": receiver.url,
        "CRAWLER_WEBHOOK_SECRET_ID": services.add_secret("webhook", WEBHOOK_SECRET),
    }
    return {
        "admin-api": outward | {"CRAWLER_API_KEY_SECRET_ID": services.add_secret("api-key", API_KEY)},
        "outbox-relay": outward | {"CRAWLER_STACK": NAME},
        "schedule-trigger": shared,
        "task-worker": keyed,
    }


def request(api: Function, method: str, path: str, body: Json | None = None) -> Json:
    event: Json = sample_event("admin-api") | {"rawPath": path} | ({"body": json.dumps(body)} if body else {})
    event["headers"] |= {"authorization": f"Bearer {API_KEY}", "content-type": "application/json"}
    event["requestContext"]["http"] |= {"method": method, "path": path}
    answer = api.invoke(event)
    if answer["statusCode"] >= 300:
        raise api.process.failure(f"answered {method} {path} with {answer['body']}")
    return dict(json.loads(answer["body"]))


def tick(relay: Function) -> None:
    if errors := relay.invoke(sample_event("outbox-relay") | {"time": datetime.now(UTC).isoformat()})["errors"]:
        raise relay.process.failure(f"reported {errors}")


def fire(trigger: Function) -> None:
    """Dated tomorrow, since a firing just after its schedule was made is ignored."""
    answer = trigger.invoke({"sellerId": SELLER, "time": (datetime.now(UTC) + timedelta(days=1)).isoformat()})
    if answer["outcome"] not in ("started", "skipped"):
        raise trigger.process.failure(f"wrote nothing: {answer}")


def work(worker: Function, messages: list[Json]) -> None:
    sample = sample_event("task-worker")["Records"][0]
    records = [sample | {"messageId": message["MessageId"], "body": message["Body"]} for message in messages]
    if failures := worker.invoke({"Records": records})["batchItemFailures"]:
        raise worker.process.failure(f"failed {len(failures)} of {len(records)} messages")
