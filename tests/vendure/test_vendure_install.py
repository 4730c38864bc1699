"""The two ways in for a newcomer: the packed plugin in a project of their own, and `scripts/shop`."""

import json
import os
import re
import shutil
import subprocess

from trade import Trade, start_crawler

from rig.client import call_ok
from rig.paths import ROOT, binary
from rig.pictures import PictureHost
from rig.processes import Child
from rig.shop.server import MAX_START_SECONDS, PLUGIN, Shop


def npm(folder, *arguments):
    done = subprocess.run(["npm", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_packed_plugin_sells_in_a_project_with_vendures_defaults(tmp_path, market, crawler):
    project = tmp_path / "project"
    shutil.copytree(PLUGIN / "shop" / "dist", project)
    packed = npm(PLUGIN, "pack", "--silent", "--ignore-scripts", "--pack-destination", project).strip()
    # The checkout's lock file keeps Vendure's own dependencies at the versions that were tested.
    shutil.copy(PLUGIN / "package-lock.json", project)
    versions = json.loads((PLUGIN / "package.json").read_text())["devDependencies"]
    dependencies = {name: versions[name] for name in ("@vendure/core", "express", "sql.js")}
    (project / "package.json").write_text(json.dumps({"name": "a-shop", "dependencies": dependencies}))
    npm(project, "install", "--omit=optional", "--ignore-scripts", "--no-audit", "--prefer-offline", f"./{packed}")

    with PictureHost() as pictures, Shop(tmp_path, start_crawler(crawler), pictures, None, project / "main.js") as shop:
        trade = Trade(market, crawler, shop)
        item, variant = trade.last_unit()
        price = trade.offer(item)["price"]
        trade.on_sale(item, lambda product: product["assets"])
        order = trade.customer().buy(variant)

        # By default, Vendure counts hundredths of a won.
        assert variant["priceWithTax"] == 100 * price
        assert trade.reservation(order, "PAID")["lines"][0]["unitPrice"] == price


def test_one_command_starts_a_shop_that_has_sold_something(tmp_path):
    log = tmp_path / "shop.log"
    env = {"CRAWLER_BINARIES": str(binary("crawlctl").parent), "HOME": os.environ["HOME"]}
    with Child("scripts/shop", [ROOT / "scripts" / "shop"], env, log=log) as script:
        try:
            script.wait_until("start", lambda: "Ctrl-C" in log.read_text(), MAX_START_SECONDS)
            url, key = re.search(r"Console +(\S+)/ +key: (\S+)", log.read_text()).groups()
            [purchase] = script.wait_until("sell", lambda: call_ok("GET", f"{url}/v1/purchases", key=key)["items"])
        finally:
            script.process.terminate()
            status = script.process.wait()

    assert f"Order {purchase['reservationId'].removeprefix('vendure-')} paid" in log.read_text()
    assert status == 0
