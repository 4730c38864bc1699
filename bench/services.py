"""The table, bucket, queue and secrets that the functions need, on the emulator, and Redis."""

from collections.abc import Iterator
from contextlib import contextmanager

from rig import template
from rig.client import Json, call_ok
from rig.emulator import Emulator, count_messages, offline
from rig.processes import scratch_folder
from rig.redis import Redis

NAME = "crawler-bench"
# The template's properties that `CreateTable` takes as they are.
TABLE_PROPERTIES = ("BillingMode", "AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes")


class Services:
    """ministack checks no signature, so its calls need no SDK."""

    def __init__(self, emulator: Emulator, redis: Redis) -> None:
        self.url = emulator.url
        table = {name: template.properties("Table")[name] for name in TABLE_PROPERTIES}
        self._call("DynamoDB_20120810.CreateTable", {"TableName": NAME, **table})
        call_ok("PUT", f"{self.url}/{NAME}")
        queue = self._call("AmazonSQS.CreateQueue", {"QueueName": NAME, "Attributes": {"VisibilityTimeout": "720"}})
        self.queue_url = queue["QueueUrl"]
        self.env = offline(self.url) | {
            "CRAWLER_TABLE": NAME,
            "CRAWLER_BUCKET": NAME,
            "CRAWLER_QUEUE_URL": self.queue_url,
            "CRAWLER_REDIS_URL": redis.url,
        }

    def _call(self, target: str, body: Json) -> Json:
        headers = {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.0"}
        return dict(call_ok("POST", f"{self.url}/", body, headers=headers))

    def _call_queue(self, action: str, **fields: object) -> Json:
        return self._call(f"AmazonSQS.{action}", {"QueueUrl": self.queue_url, **fields})

    def add_secret(self, name: str, value: str) -> str:
        return str(self._call("secretsmanager.CreateSecret", {"Name": name, "SecretString": value})["ARN"])

    def take_messages(self, count: int) -> list[Json]:
        """Waits for delayed messages, so it returns fewer only when the queue has run out."""
        taken: list[Json] = []
        wait = 0
        while len(taken) < count:
            reply = self._call_queue("ReceiveMessage", MaxNumberOfMessages=count - len(taken), WaitTimeSeconds=wait)
            for message in (messages := reply.get("Messages", [])):
                self._call_queue("DeleteMessage", ReceiptHandle=message["ReceiptHandle"])
            if not messages and self._is_queue_empty():
                break
            taken, wait = taken + messages, 0 if messages else 1
        return taken

    def _is_queue_empty(self) -> bool:
        attributes = self._call_queue("GetQueueAttributes", AttributeNames=["All"])["Attributes"]
        return count_messages(attributes) == 0


@contextmanager
def local_services() -> Iterator[Services]:
    with scratch_folder() as folder, Redis(folder) as redis, Emulator(folder) as emulator:
        yield Services(emulator, redis)
