from contextlib import ExitStack

import pytest

from rig.market import Market
from rig.proxy import MarketProxy
from rig.receiver import Receiver
from rig.serve import Crawler


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A group runs on one worker, so that each module's fixtures, and the AWS emulator, start once."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("emulator" if "emulator" in item.fixturenames else item.path.stem))


@pytest.fixture
def market():
    with Market() as market:
        yield market


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def new_receiver():
    """Makes receivers for added destinations."""
    with ExitStack() as running:
        yield lambda status=204: running.enter_context(Receiver(status))


@pytest.fixture
def crawler(tmp_path, market, receiver):
    """Not started yet, so that a test can choose its settings."""
    with Crawler(tmp_path, market, receiver) as crawler:
        yield crawler


@pytest.fixture
def proxy(market, crawler):
    """The crawler reaches the marketplace through it."""
    with MarketProxy(market) as proxy:
        crawler.env["CRAWLER_MARKETPLACE_URL"] = proxy.url
        yield proxy
