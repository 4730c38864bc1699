"""The emulator, made ready to deploy the template."""

import functools
import io
import os
import zipfile

import boto3
from botocore.config import Config
from recorder import Recorder

from rig.emulator import Emulator, offline
from rig.loopback import free_port
from rig.paths import binary
from rig.template import FUNCTIONS

CODE_BUCKET = "code"


def go_offline():
    """boto3 runs in this process, and reads its environment."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(offline())


class LambdaEmulator(Emulator):
    """Holds the four binaries. The functions reach it through a `Recorder`."""

    def __init__(self, folder):
        go_offline()
        port = free_port()
        self.recorder = Recorder(port)
        self.client = functools.cache(self._client)
        super().__init__(folder, port, functions_endpoint=self.recorder.url)
        with self.stopping_on_error():
            self._upload()

    def _client(self, service):
        config = Config(proxies={}, read_timeout=130, retries={"total_max_attempts": 1})
        return boto3.client(service, endpoint_url=self.url, config=config)

    def _upload(self):
        self.client("s3").create_bucket(Bucket=CODE_BUCKET)
        for function in FUNCTIONS:
            archive = io.BytesIO()
            with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
                zipped.write(binary(function), "bootstrap")
            self.client("s3").put_object(Bucket=CODE_BUCKET, Key=f"{function}.zip", Body=archive.getvalue())

    def stop(self):
        super().stop()
        self.recorder.stop()
