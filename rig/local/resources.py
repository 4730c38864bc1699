"""The stack's table, bucket, queue and webhook secret, on the emulator. It checks no signature, so no SDK is needed."""

from rig import template
from rig.client import Json, call_ok
from rig.emulator import ACCOUNT, count_messages

NAME = "crawler-local"
# The emulator finds a queue by this path, whatever the host is called.
QUEUE_PATH = f"/{ACCOUNT}/{NAME}"
# The template's properties that `CreateTable` takes as they are.
TABLE_PROPERTIES = ("BillingMode", "AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes")


class Resources:
    """Each is called `NAME`."""

    def __init__(self, emulator_url: str) -> None:
        self.url = emulator_url

    def create(self, webhook_secret: str) -> None:
        table = {name: template.properties("Table")[name] for name in TABLE_PROPERTIES}
        self._call("DynamoDB_20120810.CreateTable", TableName=NAME, **table)
        self._call("AmazonSQS.CreateQueue", QueueName=NAME)
        self._call("secretsmanager.CreateSecret", Name=NAME, SecretString=webhook_secret)
        call_ok("PUT", f"{self.url}/{NAME}")

    def queue_length(self) -> int:
        return count_messages(self._call_queue("GetQueueAttributes", AttributeNames=["All"])["Attributes"])

    def take_messages(self, count: int) -> list[Json]:
        """Removes them from the queue. It waits for delayed ones, so it returns fewer only if there are no more."""
        taken: list[Json] = []
        while len(taken) < count and self.queue_length():
            reply = self._call_queue("ReceiveMessage", MaxNumberOfMessages=count - len(taken), WaitTimeSeconds=1)
            for message in reply.get("Messages", []):
                self._call_queue("DeleteMessage", ReceiptHandle=message["ReceiptHandle"])
                taken.append(message)
        return taken

    def _call_queue(self, action: str, **fields: object) -> Json:
        return self._call(f"AmazonSQS.{action}", QueueUrl=self.url + QUEUE_PATH, **fields)

    def _call(self, target: str, **fields: object) -> Json:
        headers = {"X-Amz-Target": target, "Content-Type": "application/x-amz-json-1.0"}
        return dict(call_ok("POST", f"{self.url}/", fields, headers=headers))
