"""A small HTTP client for JSON."""

import json
import urllib.error
import urllib.request
from collections.abc import Mapping
from typing import Any

from rig.checks import RigError

Json = dict[str, Any]

TIMEOUT_SECONDS = 120
MAX_QUOTED_CHARACTERS = 500
# `None` cannot stand for this, since it is sent as JSON's `null`.
NO_BODY = object()
# A proxy in the caller's environment must not see requests for loopback.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def encode(body: object) -> bytes | None:
    if body is NO_BODY:
        return None
    if isinstance(body, bytes):
        return body
    return json.dumps(body).encode()


def call(
    method: str, url: str, body: object = NO_BODY, key: str | None = None, headers: Mapping[str, str] = {}
) -> tuple[int, Any]:
    """Returns the status, and the body: parsed if it is JSON, and otherwise as bytes."""
    all_headers = {"Content-Type": "application/json", **headers}
    if key:
        all_headers["Authorization"] = f"Bearer {key}"
    request = urllib.request.Request(url, encode(body), all_headers, method=method)
    try:
        response = DIRECT.open(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as refusal:
        response = refusal
    with response:
        payload = response.read()
        if payload and "json" in response.headers.get("Content-Type", ""):
            return response.status, json.loads(payload)
        return response.status, payload


def call_ok(
    method: str, url: str, body: object = NO_BODY, key: str | None = None, headers: Mapping[str, str] = {}
) -> Any:  # noqa: ANN401 (any JSON value)
    """Returns the body of a reply that must be a success."""
    status, reply = call(method, url, body, key, headers)
    if status >= 300:
        raise RigError(f"{method} {url} answered {status}: {repr(reply)[:MAX_QUOTED_CHARACTERS]}")
    return reply
