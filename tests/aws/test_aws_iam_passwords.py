"""The passwords that the limiter's own signing is tested against are the ones that botocore makes."""

import json
from datetime import datetime
from urllib.parse import urlencode

import pytest
from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from rig.paths import ROOT

CASES = json.loads((ROOT / "shared/aws/tests/fixtures/iam_passwords.json").read_text())


def password_for(case, monkeypatch):
    monkeypatch.setattr("botocore.auth.get_current_datetime", lambda: datetime.fromisoformat(case["time"]))
    query = urlencode({"Action": "connect", "User": case["user"], "ResourceType": "ServerlessCache"})
    request = AWSRequest("GET", f"https://{case['cache']}/?{query}")
    credentials = Credentials(case["accessKey"], case["secretKey"], case["sessionToken"])
    SigV4QueryAuth(credentials, "elasticache", case["region"], expires=900).add_auth(request)
    return request.url.removeprefix("https://")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["region"])
def test_botocore_signs_the_same_password(case, monkeypatch):
    assert password_for(case, monkeypatch) == case["password"]


def test_there_are_passwords_with_and_without_a_session_token():
    assert {case["sessionToken"] is None for case in CASES} == {True, False}
