"""Where the repository and the built binaries are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def binary(name: str) -> Path:
    folder = Path(os.environ.get("CRAWLER_BINARIES", ROOT / "target" / "debug"))
    return folder.resolve() / name
