"""A proxy between the functions and the emulator, which notes each call as IAM would see it."""

import http.client
import json
import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from rig.emulator import arn
from rig.loopback import HOST, Handler, Server

IN_A_TRANSACTION = {
    "Put": "PutItem",
    "Update": "UpdateItem",
    "Delete": "DeleteItem",
    "ConditionCheck": "ConditionCheckItem",
}
RULE_CALLS = {"DescribeRule", "PutRule", "DeleteRule", "ListTargetsByRule", "PutTargets", "RemoveTargets"}


class Call(NamedTuple):
    function: str
    action: str
    resource: str


def permissions_for(service, operation, request):
    """The IAM actions and resources that one request needs. An unknown one needs what no role has."""

    def on_table(action, table):
        return f"dynamodb:{action}", arn("dynamodb", f"table/{table}")

    match service, operation:
        case "dynamodb", "TransactWriteItems":
            steps = [step for item in request["TransactItems"] for step in item.items()]
            return [on_table(IN_A_TRANSACTION[kind], step["TableName"]) for kind, step in steps]
        case "dynamodb", "BatchGetItem":
            return [on_table(operation, table) for table in request["RequestItems"]]
        case "dynamodb", _ if "IndexName" in request:
            return [on_table(operation, f"{request['TableName']}/index/{request['IndexName']}")]
        case "dynamodb", _ if "TableName" in request:
            return [on_table(operation, request["TableName"])]
        case "sqs", _ if "QueueUrl" in request:
            return [(f"sqs:{operation.removesuffix('Batch')}", arn("sqs", request["QueueUrl"].rsplit("/", 1)[1]))]
        case "events", "PutEvents":
            buses = [entry.get("EventBusName", "default") for entry in request["Entries"]]
            return [("events:PutEvents", arn("events", f"event-bus/{bus}")) for bus in buses]
        case "events", "DescribeEventBus":
            return [("events:DescribeEventBus", arn("events", f"event-bus/{request['Name']}"))]
        case "events", _ if operation in RULE_CALLS and "EventBusName" not in request:
            return [(f"events:{operation}", arn("events", f"rule/{request.get('Name') or request['Rule']}"))]
        case "secretsmanager", "GetSecretValue":
            return [("secretsmanager:GetSecretValue", request["SecretId"])]
    return [(f"{service}:{operation}", "an unknown resource")]


def calls_in(path, headers, body):
    # The template gives each function an AWS_SDK_UA_APP_ID.
    app = re.search(r"app/(\S+)", headers.get("X-Amz-User-Agent", ""))
    service = re.search(r"/(\w+)/aws4_request", headers["Authorization"])[1]
    if service == "s3":
        url = urlsplit(path)
        needs = [(f"s3:{parse_qs(url.query).get('x-id', ['Unknown'])[0]}", f"arn:aws:s3:::{unquote(url.path[1:])}")]
    elif target := headers.get("X-Amz-Target"):
        needs = permissions_for(service, target.rsplit(".", 1)[1], json.loads(body))
    else:
        needs = permissions_for(service, "Unknown", {})
    return [Call(app[1] if app else "an unknown function", *need) for need in needs]


class Recorder(Server):
    def __init__(self, upstream_port):
        self.calls = calls = []

        class Proxy(Handler):
            def forward(self):
                body = self.body()
                calls.extend(calls_in(self.path, self.headers, body))
                upstream = http.client.HTTPConnection(HOST, upstream_port, timeout=30)
                try:
                    headers = {name: value for name, value in self.headers.items() if name.lower() != "expect"}
                    upstream.request(self.command, self.path, body, headers)
                    reply = upstream.getresponse()
                    payload = reply.read()
                finally:
                    upstream.close()
                self.send_response_only(reply.status)
                for name, value in reply.getheaders():
                    if name.lower() not in {"content-length", "transfer-encoding", "connection"}:
                        self.send_header(name, value)
                self.send_header("Content-Length", str(len(payload)))
                self.end_headers()
                self.wfile.write(payload)

            do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

        super().__init__(Proxy)
