"""The shop of integrations/vendure/shop, which must have been built."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from rig.loopback import free_port, url_of
from rig.paths import ROOT
from rig.pictures import PictureHost
from rig.postgres import Postgres
from rig.processes import Child
from rig.running import Running
from rig.serve import Crawler

PLUGIN = ROOT / "integrations" / "vendure"
MAX_START_SECONDS = 180


class Shop(Running):
    """After `stop`, which is a kill, it can start again on the same address and database."""

    def __init__(
        self,
        folder: Path,
        crawler: Crawler,
        pictures: PictureHost,
        database: Postgres | None,
        program: Path = PLUGIN / "shop" / "dist" / "main.js",
    ) -> None:
        port = free_port()
        self.url = url_of(port)
        self.pictures = pictures
        self.password = secrets.token_urlsafe(12)
        self.log = folder / "shop.log"
        self._program = program
        self.env = {
            "VENDURE_DISABLE_TELEMETRY": "true",
            "SHOP_PORT": str(port),
            "SHOP_FOLDER": str(folder),
            "SHOP_PASSWORD": self.password,
            "SHOP_PICTURES_URL": pictures.url,
            "SHOP_DATABASE_URL": database.url if database else "",
            "CRAWLER_API_URL": crawler.url,
            "CRAWLER_API_KEY": crawler.add_key("vendure", "shop"),
        }
        self.start()

    def start(self) -> Self:
        self.log.touch()
        earlier = self.log.stat().st_size
        self.child = Child("Vendure", ["node", self._program], self.env, log=self.log)
        with self.stopping_on_error():
            self.child.wait_until("start", lambda: b"ready\n" in self.log.read_bytes()[earlier:], MAX_START_SECONDS)
        return self

    def stop(self) -> None:
        self.child.stop()


@contextmanager
def shop_of(crawler: Crawler, folder: Path) -> Iterator[Shop]:
    with Postgres() as database, PictureHost() as pictures, Shop(folder, crawler, pictures, database) as shop:
        yield shop
