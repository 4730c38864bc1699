"""ministack, the AWS emulator, on a free loopback port."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from rig.loopback import HOST, free_port, url_of
from rig.processes import Child
from rig.running import Running

REGION = "us-east-1"
ACCOUNT = "000000000000"
# The discard port, where nothing is expected to listen.
NO_ENDPOINT = url_of(9)


def arn(service: str, resource: str) -> str:
    return f"arn:aws:{service}:{REGION}:{ACCOUNT}:{resource}"


def offline(endpoint: str = NO_ENDPOINT) -> dict[str, str]:
    """Settings under which no AWS tool finds real credentials or a real endpoint."""
    return {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "SAM_CLI_TELEMETRY": "0",
    }


def count_messages(queue_attributes: Mapping[str, str]) -> int:
    """An SQS queue's messages: waiting, delayed and in flight."""
    return sum(int(count) for name, count in queue_attributes.items() if "NumberOfMessages" in name)


class Emulator(Running):
    """The functions that it runs call AWS at `functions_endpoint`, which by default is the emulator itself."""

    def __init__(self, folder: Path, port: int | None = None, functions_endpoint: str | None = None) -> None:
        port = port or free_port()
        self.url = url_of(port)
        self.log = folder / "ministack.log"
        # The functions inherit these.
        env = offline(functions_endpoint or self.url) | {
            "TMPDIR": str(folder),
            "BIND_HOST": HOST,
            "MINISTACK_HOST": HOST,
            "GATEWAY_PORT": str(port),
            "SFTP_ENABLED": "0",
            "IOT_MTLS_ENABLED": "0",
            "LAMBDA_EXECUTOR": "local",
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            "LOG_LEVEL": "WARNING",
        }
        self.child = Child("ministack", [sys.executable, "-m", "ministack"], env, log=self.log)
        with self.stopping_on_error():
            self.child.wait_until_listening(port)

    def stop(self) -> None:
        # A function exits when its runtime API goes away.
        self.child.stop()
