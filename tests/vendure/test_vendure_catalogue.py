"""The shop's catalogue follows the offers, as a customer sees it through the Shop API."""

import math
from fractions import Fraction

from trade import stock_seller

from rig.checks import wait_for
from rig.client import call
from rig.pictures import ONE_PIXEL


def prices(product):
    return {variant["priceWithTax"] for variant in product["variants"]}


def test_a_catalogue_goes_on_sale_with_prices_in_won_sizes_brands_and_pictures(trade):
    _, items = trade.put_on_sale(products=4)

    for item in items:
        crawled = trade.crawler.get(f"/v1/products/{item}")
        product = trade.on_sale(item, lambda product, crawled=crawled: len(product["assets"]) == len(crawled["images"]))
        cost = max(crawled["price"], crawled["sellingPrice"]) + crawled["shipping"]["fee"]
        least = cost * Fraction("1.15") / Fraction("0.965")
        assert prices(product) == {math.ceil((least - 900) / 1000) * 1000 + 900}
        assert {variant["currencyCode"] for variant in product["variants"]} == {"KRW"}
        assert (product["name"], product["description"]) == (crawled["offer"]["name"], crawled["description"])
        assert {variant["options"][0]["name"] for variant in product["variants"]} == {
            " / ".join(filter(None, [option["color"], option["size"]])) for option in crawled["options"]
        }
        assert {variant["stockOnHand"] for variant in trade.staff.product(item)["variants"]} == {3}
        assert [(value["facet"]["code"], value["name"]) for value in product["facetValues"]] == [
            ("brand", crawled["brandNameKr"])
        ]
        assert call("GET", product["featuredAsset"]["source"]) == (200, ONE_PIXEL)
    assert [reader["name"] for reader in trade.crawler.get("/v1/readers")["items"]] == ["vendure"]


def test_a_sell_out_goes_off_sale_and_comes_back_as_the_same_product(trade):
    _, [item] = trade.put_on_sale()
    before = trade.on_sale(item)

    trade.market.sell_out(item)
    trade.refresh(item)
    trade.off_sale(item)
    assert {(each["enabled"], each["stockOnHand"]) for each in trade.staff.product(item)["variants"]} == {(False, 0)}

    trade.market.leave_units(item, 2)
    trade.refresh(item)
    after = trade.on_sale(item)
    assert (after["id"], len(after["variants"])) == (before["id"], len(before["variants"]))
    assert sum(variant["stockOnHand"] for variant in trade.staff.product(item)["variants"]) == 2


def test_a_removal_goes_off_sale_and_stops_a_cart_that_has_it(trade):
    seller, [item, other, *_] = trade.put_on_sale(products=4)
    customer = trade.customer()
    customer.fill_cart(trade.on_sale(item)["variants"][0])

    trade.market.remove(item)
    trade.crawler.crawl(seller)

    trade.off_sale(item)
    assert customer.go_to("ArrangingPayment")
    assert customer.product(other)


def test_a_slipped_digit_never_reaches_the_shop_and_a_real_change_does(trade):
    seller, [slipped, changed, *_] = trade.put_on_sale(products=4)
    before = {item: prices(trade.on_sale(item)) for item in (slipped, changed)}
    truth = trade.market.items()

    trade.market.set_price(slipped, truth[slipped]["price"] // 10)
    trade.market.set_price(changed, truth[changed]["price"] * 5 // 4)
    trade.crawler.crawl(seller)
    trade.refresh(slipped)
    trade.catch_up()

    assert trade.crawler.get(f"/v1/products/{slipped}")["heldPrice"] == truth[slipped]["price"] // 10
    assert prices(trade.on_sale(slipped)) == before[slipped]
    assert prices(trade.on_sale(changed)) == {trade.offer(changed)["price"]} != before[changed]


def test_what_staff_changed_hid_or_deleted_stays_so(trade):
    seller, [edited, hidden, deleted] = items = trade.put_on_sale(products=3)
    products = {item: trade.on_sale(item, lambda product: product["assets"]) for item in items[1]}
    staff, variant = trade.staff, products[edited]["variants"][0]
    text = [{"languageCode": "ko", "name": "직원이 고친 이름"}]
    staff.change("updateProduct", "UpdateProductInput", {"id": products[edited]["id"], "translations": text})
    staff.change("updateProduct", "UpdateProductInput", {"id": products[edited]["id"], "assetIds": []})
    staff.change("updateProductVariant", "UpdateProductVariantInput", {"id": variant["id"], "price": 9_990_000})
    staff.change("updateProduct", "UpdateProductInput", {"id": products[hidden]["id"], "enabled": False})
    staff.ask(f'mutation {{ deleteProduct(id: "{products[deleted]["id"]}") {{ result }} }}')

    for item in products:
        trade.market.sell_out(item)
        trade.refresh(item)
    trade.off_sale(edited)
    for item, truth in trade.market.items().items():
        if item in products:
            trade.market.edit(item, name="판매자가 고친 이름", stock=dict.fromkeys(truth["stock"], 2))
            trade.market.set_price(item, truth["price"] * 5 // 4)
            trade.refresh(item)
    trade.crawler.crawl(seller)
    trade.catch_up()

    kept = trade.on_sale(edited)
    assert (kept["name"], kept["assets"]) == ("직원이 고친 이름", [])
    assert kept["description"] == products[edited]["description"]
    assert {each["id"]: each["priceWithTax"] for each in kept["variants"]}[variant["id"]] == 9_990_000
    assert {each["stockOnHand"] for each in staff.product(edited)["variants"]} == {2}
    assert (staff.product(hidden)["enabled"], staff.product(hidden)["name"]) == (False, "판매자가 고친 이름")
    assert staff.product(deleted) is None

    staff.change("updateProduct", "UpdateProductInput", {"id": products[hidden]["id"], "enabled": True})
    trade.on_sale(hidden, lambda product: {each["stockLevel"] for each in product["variants"]} == {"LOW_STOCK"})


def test_a_page_that_is_named_like_a_picture_is_left_out(trade):
    seller, [item] = stock_seller(trade.market, trade.crawler)
    trade.shop.pictures.bodies[f"/{item}/1.jpeg"] = b"<html><script>alert(1)</script></html>"
    trade.crawler.crawl(seller)

    product = trade.on_sale(item, lambda product: product["assets"])

    images = trade.crawler.get(f"/v1/products/{item}")["images"]
    assert any(image.endswith("/1.jpeg") for image in images)
    assert [call("GET", asset["source"])[1] for asset in product["assets"]] == [ONE_PIXEL] * (len(images) - 1)


def test_a_product_that_staff_hide_at_the_crawler_goes_off_sale(trade):
    _, [item] = trade.put_on_sale()

    trade.crawler.ok("PATCH", f"/v1/products/{item}/offer", {"hidden": True})

    wait_for("it to be off sale", lambda: not trade.staff.product(item)["enabled"])
    assert trade.customer().product(item) is None
