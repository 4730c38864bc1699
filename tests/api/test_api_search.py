"""Finding products."""

import gzip
import unicodedata
from urllib.parse import quote

import pytest
from api_support import assert_problem, listed, pages, restore, search, stock

from rig.checks import wait_for
from rig.market import Market
from rig.paths import ROOT
from rig.receiver import Receiver
from rig.serve import Crawler

# The simulator numbers items in turn, and gives them their brands in turn.
COAT, KNIT, BAG, SHOES, SCARF, REMOVED, JACKET = range(117_000_001, 117_000_008)
NAMES_AND_PRICES = {
    COAT: ("캐시미어 코트 MX-1017A", 1_500_000),  # STONE ISLAND
    KNIT: (unicodedata.normalize("NFD", "캐시미어 니트"), 400_000),  # Maison Margiela
    BAG: ("Hermès Straße bag 100% (new)", 900_000),  # PRADA
    SHOES: ("스니커즈 7741203", 400_001),  # Lemaire
    SCARF: ("실크 스카프", 399_999),  # Vivienne Westwood
    REMOVED: ("단종된 코트", 500_000),  # Max Mara
    JACKET: ("울 코트", 700_000),  # STONE ISLAND, of the seller `other`
}
ON_SALE = [COAT, KNIT, BAG, SHOES, SCARF, JACKET]
ADDRESS = f"https://m.web.mustit.co.kr/m/product/product_detail/{BAG}"
QUERIES = {
    "a Korean word": ("코트", [COAT, JACKET]),
    "part of a word": ("시미", [COAT, KNIT]),
    "decomposed Hangul": (unicodedata.normalize("NFD", "캐시미어"), [COAT, KNIT]),
    "no syllable that only begins the same": ("시 스카프", []),
    "every word, in any order": (" 코트\u3000캐시미어 ", [COAT]),
    "one word that is not there": ("코트 니트", []),
    "a brand and a name": ("stone 울", [JACKET]),
    "the Korean brand name": ("prada 코리아", [BAG]),
    "another case": (unicodedata.normalize("NFD", "HERMÈS STRASSE"), [BAG]),
    "a model number": ("mx-1017a", [COAT]),
    "full-width letters": ("\uff2d\uff38\uff0d1017", [COAT]),
    "a model number of digits": ("7741203", [SHOES]),
    "punctuation": ("100% (new)", [BAG]),
    "no wildcard": ("코_ .*", []),
    "an item number": (f" {KNIT}\n", [KNIT]),
    "an unknown item number": ("117999999", []),
    "a pasted link": (ADDRESS, [BAG]),
    "no accent": ("hermes", [BAG]),
    "no space": ("실크스카프", [SCARF]),
    "a space too many": ("스니 커즈", [SHOES]),
    "a link without its scheme": (ADDRESS.removeprefix("https://"), [BAG]),
    "a removed product's link": (ADDRESS.replace(str(BAG), str(REMOVED)), [REMOVED]),
    "a link with tracking": (f"{ADDRESS}?utm_source=kakao&ref={COAT}#top", [BAG]),
    "a shared message": (f"[머스트잇] 가방 보세요 {ADDRESS}/", [BAG]),
    "a link inside a login page's": (f"https://m.web.mustit.co.kr/login?next={quote(ADDRESS, safe='')}", [BAG]),
    "nothing": ("", ON_SALE),
}
FILTERS = [
    ({}, ON_SALE),
    ({"sellerId": "other"}, [JACKET]),
    ({"brand": "stone island"}, [COAT, JACKET]),
    ({"brand": "PRADA 코리아"}, [BAG]),
    ({"brand": sum(b"Lemaire")}, [SHOES]),
    ({"brand": "stone"}, []),
    ({"soldOut": "true"}, [KNIT]),
    ({"soldOut": "false"}, [COAT, BAG, SHOES, SCARF, JACKET]),
    ({"minPrice": 900_000}, [COAT, BAG]),
    ({"maxPrice": 400_000}, [KNIT, SCARF]),
    ({"minPrice": 400_000, "maxPrice": 400_000}, [KNIT]),
    ({"removed": "true"}, [REMOVED]),
    ({"removed": "true", "q": "코트"}, [REMOVED]),
    ({"removed": "true", "q": COAT}, []),
    ({"q": REMOVED}, [REMOVED]),
    ({"brand": "stoneisland"}, [COAT, JACKET]),
    ({"q": COAT, "sellerId": "other"}, []),
    ({"q": "코트", "sellerId": "shop", "brand": "Stone Island", "soldOut": "false", "minPrice": 1}, [COAT]),
]


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    with Market() as market, Receiver() as hook, Crawler(tmp_path_factory.mktemp("shops"), market, hook) as crawler:
        assert market.add("shop", 6) + market.add("other", 1) == list(NAMES_AND_PRICES)
        for item, (name, price) in NAMES_AND_PRICES.items():
            market.edit(item, name=name, price=price)
        market.sell_out(KNIT)
        stock(crawler.start(), market, 0)
        stock(crawler, market, 0, "other")
        market.remove(REMOVED)
        crawler.crawl("shop")
        yield crawler


@pytest.mark.parametrize("case", QUERIES)
def test_a_query_finds(shops, case):
    query, expected = QUERIES[case]
    assert search(shops, q=query) == expected


@pytest.mark.parametrize(("filters", "expected"), FILTERS, ids=str)
def test_filters_narrow_it(shops, filters, expected):
    assert search(shops, **filters) == expected


def test_a_result_is_the_whole_product_and_its_own_address_finds_it(shops):
    product = shops.get(f"/v1/products/{COAT}")
    assert listed(shops, "/v1/products", q=product["url"]) == [product]


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_paging_gives_each_match_once(shops, limit):
    found = pages(shops, "/v1/products", soldOut="false", limit=limit)
    assert max(map(len, found)) == limit
    assert [product["itemNo"] for page in found for product in page] == [COAT, BAG, SHOES, SCARF, JACKET]


def test_a_bad_parameter_is_named(shops):
    malformed = ("soldOut=yes", "removed=1", "minPrice=-1", "maxPrice=1.5", "cursor=x", "query=a")
    for parameter, status in (dict.fromkeys(malformed, 400) | {f"q={'a' * 501}": 422, "sellerId=a+b": 422}).items():
        assert_problem(shops.call("GET", f"/v1/products?{parameter}"), status, parameter.partition("=")[0])


def test_it_follows_every_change(crawler, market):
    item, _ = stock(crawler.start(), market, 2)
    old_name = market.items()[item]["name"]
    market.edit(item, name="트렌치 코트", price=3_000_000)
    crawler.crawl("shop", kind="listing")
    assert (search(crawler, q="트렌치", minPrice=3_000_000), search(crawler, q=old_name)) == ([item], [])
    market.sell_out(item)
    crawler.check(item)
    assert search(crawler, soldOut="true") == [item]


@pytest.mark.parametrize("order", [("shop", "buyer"), ("buyer", "shop")], ids=" first, then ".join)
def test_an_item_that_moved_is_found_once_as_its_new_sellers(crawler, market, order):
    moved, kept = stock(crawler.start(), market, 2)
    crawler.kill()
    with Market() as later:
        assert later.add("buyer", 1) + later.add("shop", 1) == [moved, kept]
        crawler.start(CRAWLER_MARKETPLACE_URL=later.url).register("buyer")
        for seller in order:
            crawler.crawl(seller)
        found = [(product["itemNo"], product["sellerId"]) for product in listed(crawler, "/v1/products")]
        assert found == [(moved, "buyer"), (kept, "shop")]
        assert (search(crawler, sellerId="shop"), search(crawler, sellerId="buyer")) == ([kept], [moved])
        assert (search(crawler, q=moved), search(crawler, removed="true")) == ([moved], [])


def test_products_of_the_first_stored_format_are_found_with_no_crawl(crawler, market, tmp_path):
    backup = tmp_path / "backup.tar"
    backup.write_bytes(gzip.decompress((ROOT / "shared/local/tests/fixtures/format-1.tar.gz").read_bytes()))
    restore(crawler, backup, tmp_path / "upgraded")
    wait_for("the index", lambda: crawler.call("GET", "/v1/products")[0] != 503)
    assert search(crawler, sellerId="shop") == [117_000_001, 117_000_003, 117_000_004]
    assert search(crawler, q="니트 stone", maxPrice=39_000) == [117_000_001]
    assert (search(crawler, removed="true"), len(search(crawler))) == ([117_000_002], 9)
    assert market.log() == []
