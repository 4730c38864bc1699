"""The fields that shops map and price by."""

from api_support import stock

from rig.proxy import fill_in_fields

DELIVERY_TEXT = "평균 배송 1일 소요"


def last_changes(crawler, item):
    crawler.crawl("shop")
    return crawler.get(f"/v1/products/{item}/events")["items"][0]["data"]["changes"]


def test_they_are_in_the_event_and_the_product(crawler, market, receiver, proxy):
    proxy.alter = fill_in_fields
    [item] = market.add("shop", 1)
    market.edit(item, price=90_000, sellingPrice=100_000, originalPrice=200_000)
    stock(crawler.start(), market, 0)
    for product in (receiver.wait_for(1)[0]["data"]["product"], crawler.get(f"/v1/products/{item}")):
        expected = {"price": 90_000, "sellingPrice": 100_000, "brandCode": 1204, "brandNameKr": "막스마라"}
        expected |= {"categoryKey": "W16", "catalogId": item // 2}
        assert product.items() >= expected.items()
        assert product["totalStock"] == sum(market.items()[item]["stock"].values())
        shipping = {"type": "DOMESTIC", "fee": 0, "feeType": "FREE", "customsDuty": True, "deliveryText": DELIVERY_TEXT}
        assert product["shipping"] == shipping
        assert [option["sizeGuide"] for option in product["options"]] == ["KR 55"] * 3


def test_a_new_delivery_time_is_stored_without_an_event(crawler, market, proxy):
    [item] = stock(crawler.start(), market, 1)
    proxy.replace(DELIVERY_TEXT, "평균 배송 3일 소요")
    crawler.crawl("shop")
    product = crawler.get(f"/v1/products/{item}")
    assert (product["shipping"]["deliveryText"], product["version"]) == ("평균 배송 3일 소요", 1)
    assert len(crawler.get(f"/v1/products/{item}/events")["items"]) == 1


def test_a_new_catalogue_id_is_a_change_and_the_category_key_follows_the_categories(crawler, market, proxy):
    [item] = stock(crawler.start(), market, 1)
    proxy.replace(f'"catalogId":{item // 2}', '"catalogId":77')
    assert last_changes(crawler, item) == [{"field": "catalogId", "from": item // 2, "to": 77}]
    proxy.replace('"largeCategoryCode"', '"mediumCategoryCode":"16r05","mediumCategory":"니트","largeCategoryCode"')
    crawler.crawl("shop")
    [event, *_] = crawler.get(f"/v1/products/{item}/events")["items"]
    assert event["data"]["product"]["categoryKey"] == crawler.get(f"/v1/products/{item}")["categoryKey"] == "W16r05"


def test_the_prices_before_and_after_coupons_change_apart(crawler, market):
    [item] = market.add("shop", 1)
    market.edit(item, price=90_000, sellingPrice=100_000, originalPrice=200_000)
    stock(crawler.start(), market, 0)
    market.edit(item, sellingPrice=110_000)
    assert last_changes(crawler, item) == [{"field": "sellingPrice", "from": 100_000, "to": 110_000}]
    market.edit(item, price=95_000)
    assert last_changes(crawler, item) == [{"field": "price", "from": 90_000, "to": 95_000}]


def test_total_stock_is_the_details_and_a_change_only_without_options(crawler, market, proxy):
    sized, plain = market.add("shop", 2)
    market.edit(plain, stock={})
    proxy.replace('"stock":0', '"stock":4')
    stock(crawler.start(), market, 0)
    assert crawler.get(f"/v1/products/{plain}")["totalStock"] == 4
    proxy.replace('"stock":0', '"stock":3')
    market.edit(sized, stock=dict.fromkeys(market.items()[sized]["stock"], 9))
    assert last_changes(crawler, plain) == [{"field": "totalStock", "from": 4, "to": 3}]
    assert {change["field"].partition(".")[0] for change in last_changes(crawler, sized)} == {"options"}
    assert crawler.get(f"/v1/products/{sized}")["totalStock"] == 27
