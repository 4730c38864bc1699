"""The shop is killed, or its place in the feed is lost."""

import shutil

from trade import start_crawler, stock_seller

from rig.checks import wait_for

PRODUCTS = 60


def test_kills_in_mid_sync_leave_no_duplicate_and_nothing_out(trade):
    seller, items = stock_seller(trade.market, trade.crawler, PRODUCTS)
    staff = trade.staff
    trade.shop.stop()
    trade.crawler.crawl(seller)

    for least in (5, 20):
        trade.shop.start()
        reached = wait_for("products", lambda least=least: (found := staff.count("products")) >= least and found)
        trade.shop.stop()
        assert reached < PRODUCTS
    trade.shop.start()

    crawled = trade.crawler.get("/v1/products?limit=1000")["items"]
    for product in crawled:
        trade.on_sale(product["itemNo"], lambda shown, product=product: len(shown["assets"]) == len(product["images"]))
    assert staff.count("products") == staff.count("productOptionGroups") == len(items)
    assert staff.count("productVariants") == sum(len(product["options"]) for product in crawled)
    assert staff.count("assets") == sum(len(product["images"]) for product in crawled)
    assert staff.count("facetValues") == len({product["brand"] for product in crawled})


def test_after_a_410_the_shop_starts_again_from_the_catalogue(trade):
    seller, [changed, gone] = trade.put_on_sale(products=2)
    trade.market.leave_units(changed, 2)
    trade.refresh(changed)
    trade.catch_up()
    before = trade.staff.count("products")

    # A crawler that was installed afresh knows neither the cursor nor the removal, and its versions are lower.
    trade.shop.stop()
    trade.crawler.kill()
    shutil.rmtree(trade.crawler.data)
    trade.market.remove(gone)
    trade.market.edit(changed, name="새 이름")
    start_crawler(trade.crawler).register(seller)
    trade.crawler.crawl(seller)
    trade.shop.env["CRAWLER_API_KEY"] = trade.crawler.add_key("vendure", "shop")
    trade.shop.start()

    trade.on_sale(changed, lambda product: product["name"] == "새 이름")
    wait_for("the rest to go off sale", lambda: trade.customer().count_on_sale() == 1)
    assert trade.staff.count("products") == before
    trade.market.sell_out(changed)
    trade.refresh(changed)
    trade.off_sale(changed)
