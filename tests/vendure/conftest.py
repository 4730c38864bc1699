import pytest
from trade import Trade, start_crawler

from rig.market import Market
from rig.receiver import Receiver
from rig.serve import Crawler
from rig.shop.server import shop_of


@pytest.fixture(scope="module")
def trade(tmp_path_factory):
    """Vendure is slow to start, so a module's tests share it, each with a seller of its own."""
    folder = tmp_path_factory.mktemp("trade")
    with (
        Market() as market,
        Receiver() as receiver,
        Crawler(folder, market, receiver) as crawler,
        shop_of(start_crawler(crawler), folder) as shop,
    ):
        yield Trade(market, crawler, shop)
