import pytest

from rig.market import Market
from rig.receiver import Receiver
from rig.serve import Crawler


@pytest.fixture
def market():
    with Market() as market:
        yield market


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def crawler(tmp_path, market, receiver):
    """Not started yet, so that a test can choose its settings."""
    with Crawler(tmp_path, market, receiver) as crawler:
        yield crawler
