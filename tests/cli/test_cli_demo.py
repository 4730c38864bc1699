"""`crawlctl demo`, with no set-up."""

import json
import re
import signal
import subprocess

from cli_support import CRAWLCTL

from rig.checks import wait_for
from rig.client import call


def test_the_demo_shows_exactly_its_changes_and_leaves_nothing_behind(tmp_path):
    # The settings of a real installation must not reach the demo.
    env = {"TMPDIR": str(tmp_path), "CRAWLER_MARKETPLACE_URL": "not a URL", "CRAWLER_AGENT_PER_HOUR": "1"}
    result = subprocess.run([CRAWLCTL, "demo"], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=180)
    assert result.returncode == 0, result.stderr
    assert "limits are raised" in result.stdout
    assert "300 signed PRODUCT_CREATED events" in result.stdout
    assert re.findall(r"(price|stock) [\d,]+ → [\d,]+", result.stdout) == ["price", "stock", "price", "stock", "price"]
    slip = re.search(r"fell from ₩([\d,]+) to ₩([\d,]+)\. That is held, and the shop keeps ₩\1\.", result.stdout)
    before, after = (int(price.replace(",", "")) for price in slip.groups())
    assert after == before // 10
    assert "(HELD_PRICES). Next: crawlctl sellers held-prices sampleshop" in result.stdout
    assert result.stderr.count("601/601 tasks") == 3
    assert list(tmp_path.iterdir()) == []


def test_keep_stays_up_until_ctrl_c_and_json_stays_json(tmp_path):
    out, err, scratch = tmp_path / "out", tmp_path / "err", tmp_path / "scratch"
    scratch.mkdir()
    with out.open("wb") as stdout, err.open("wb") as stderr:
        command = [CRAWLCTL, "demo", "--keep", "--json"]
        process = subprocess.Popen(command, cwd=scratch, env={"TMPDIR": str(scratch)}, stdout=stdout, stderr=stderr)

    def settings():
        assert process.poll() is None, err.read_text()
        return re.search(r"export CRAWLER_API_URL=(\S+) CRAWLER_API_KEY=(\S+)\n", out.read_text() + err.read_text())

    try:
        url, key = wait_for("the console's address", settings, 180).groups()
        assert url.startswith("http://127.0.0.1:")
        assert call("GET", url)[0] == 200
        assert call("GET", f"{url}/v1/sellers/sampleshop", key=key)[1]["totalProductCount"] == 300
        process.send_signal(signal.SIGINT)
        assert process.wait(15) == 0
    finally:
        process.kill()
        process.wait()
    assert list(scratch.iterdir()) == []
    assert [event["type"] for event in json.loads(out.read_text())] == ["PRODUCT_UPDATED"] * 5
