"""Pictures for the simulated marketplace's products, whose addresses name no real host."""

import base64

from rig.loopback import Handler, Server

ONE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class PictureHost(Server):
    """Every path is a picture, unless `bodies` has something else for it."""

    def __init__(self) -> None:
        self.bodies: dict[str, bytes] = {}
        bodies = self.bodies

        class Pictures(Handler):
            def do_GET(self) -> None:
                self.reply(200, bodies.get(self.path, ONE_PIXEL), {"Content-Type": "image/jpeg"})

        super().__init__(Pictures)
