"""Orders reserve at the crawler, through the Shop API."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig.checks import wait_for


def active_order(customer):
    return customer.ask("{ activeOrder { id code } }")


def test_of_carts_that_race_for_the_last_unit_one_pays(trade):
    item, variant = trade.last_unit()
    customers = [trade.customer() for _ in range(4)]
    for customer in customers:
        customer.fill_cart(variant)

    with ThreadPoolExecutor(len(customers)) as pool:
        refusals = list(pool.map(lambda customer: customer.go_to("ArrangingPayment"), customers))
        payments = list(pool.map(lambda customer: customer.pay(), customers))

    assert refusals.count(None) == 1
    [order] = [payment for payment in payments if payment.get("state") == "PaymentSettled"]
    [line] = trade.reservation(order, "PAID")["lines"]
    assert (line["itemNo"], line["quantity"], line["unitPrice"]) == (item, 1, variant["priceWithTax"])
    trade.off_sale(item)


def test_a_paid_order_is_fulfilled_after_the_sellers_stock_has_fallen_to_nothing(trade):
    item, variant = trade.last_unit()
    customer = trade.customer()
    customer.fill_cart(variant)
    assert customer.go_to("ArrangingPayment") is None
    trade.off_sale(item)
    order = customer.pay()
    reservation = trade.reservation(order, "PAID")

    trade.market.sell_out(item)
    trade.crawler.ok("POST", f"/v1/reservations/{reservation['id']}/purchase")
    wait_for("the sell-out to be read", lambda: trade.crawler.get(f"/v1/products/{item}")["soldOut"])
    trade.catch_up()

    [line] = trade.staff.ask(f'{{ order(id: "{order["id"]}") {{ lines {{ id }} }} }}')["lines"]
    fulfilment = {
        "lines": [{"orderLineId": line["id"], "quantity": 1}],
        "handler": {"code": "manual-fulfillment", "arguments": [{"name": "method", "value": "Post"}]},
    }
    assert trade.staff.change("addFulfillmentToOrder", "FulfillOrderInput", fulfilment) == {"__typename": "Fulfillment"}
    assert customer.product(item) is None


def test_a_sale_lowers_the_stock_once_and_a_cancellation_gives_it_back(trade):
    _, [item] = trade.put_on_sale(units=3)
    variant = trade.on_sale(item)["variants"][0]

    def saleable():
        [stock] = [each for each in trade.staff.product(item)["variants"] if each["id"] == variant["id"]]
        return stock["stockOnHand"] - stock["stockAllocated"]

    customer = trade.customer()
    customer.fill_cart(variant)
    assert customer.go_to("ArrangingPayment") is None
    wait_for("the hold to reach the shop", lambda: saleable() == 2)
    order = customer.pay()
    trade.reservation(order, "PAID")
    assert saleable() == 2

    trade.staff.change("cancelOrder", "CancelOrderInput", {"orderId": order["id"]})
    trade.reservation(order, "CANCELLED")
    trade.catch_up()
    assert saleable() == 3


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("ko", "상품이 품절되었습니다. 장바구니에서 삭제해 주세요."),
        ("en", "is sold out. Please remove it from your cart."),
    ],
)
def test_a_sell_out_that_nobody_has_noticed_is_refused_in_the_customers_language(trade, language, words):
    item, variant = trade.last_unit(name="코트: {toState} <b>'90s</b>.ver")
    customer = trade.customer(language)
    customer.fill_cart(variant)
    trade.market.sell_out(item)

    name = f"코트: (toState) <b>'90s</b>.ver {variant['options'][0]['name']}"
    assert customer.go_to("ArrangingPayment") == f"{name} {words}"


def test_a_price_that_staff_set_below_cost_is_not_taken(trade):
    _, variant = trade.last_unit()
    trade.staff.change("updateProductVariant", "UpdateProductVariantInput", {"id": variant["id"], "price": 1000})
    customer = trade.customer("en")
    customer.fill_cart(variant)

    assert "cannot be ordered at this price" in customer.go_to("ArrangingPayment")


def test_a_customer_who_goes_back_to_the_cart_can_go_on_at_once(trade):
    item, variant = trade.last_unit()
    customer = trade.customer()
    customer.fill_cart(variant)
    assert customer.go_to("ArrangingPayment") is None
    trade.off_sale(item)

    assert customer.go_to("AddingItems") is None
    assert customer.go_to("ArrangingPayment") is None
    assert customer.pay()["state"] == "PaymentSettled"


def test_an_order_that_lost_its_hold_to_another_cannot_pay(trade):
    item, variant = trade.last_unit()
    slow = trade.customer("en")
    slow.fill_cart(variant)
    assert slow.go_to("ArrangingPayment") is None
    trade.off_sale(item)
    trade.crawler.ok("POST", f"/v1/reservations/vendure-{active_order(slow)['code']}/cancel")
    trade.on_sale(item)
    trade.customer().buy(variant)

    assert "is sold out" in slow.pay()["paymentErrorMessage"]
    assert slow.ask("{ activeOrder { payments { id } } }") == {"payments": []}


def own_variant(staff):
    text = [{"languageCode": "ko", "name": "자사 상품", "slug": "own", "description": ""}]
    product = staff.change("createProduct", "CreateProductInput", {"translations": text}, "id")
    fields = {"productId": product["id"], "sku": "OWN", "price": 5000, "stockOnHand": 5}
    variants = [fields | {"translations": [{"languageCode": "ko", "name": "자사 상품"}]}]
    return staff.change("createProductVariants", "[CreateProductVariantInput!]", variants, "id")[0]


def test_without_the_crawler_only_its_products_stop_selling_and_it_hears_of_orders_later(trade):
    _, [item] = trade.put_on_sale()
    variant, own = trade.on_sale(item)["variants"][0], own_variant(trade.staff)
    earlier = trade.customer().buy(variant)
    trade.reservation(earlier, "PAID")
    customer = trade.customer("en")
    customer.fill_cart(variant, own)

    trade.crawler.kill()
    try:
        refusal = customer.go_to("ArrangingPayment")
        assert trade.customer().buy(own)["state"] == "PaymentSettled"
        trade.staff.change("cancelOrder", "CancelOrderInput", {"orderId": earlier["id"]})
    finally:
        trade.crawler.start()

    assert refusal == "We cannot confirm the stock just now. Please try again in a moment."
    trade.reservation(earlier, "CANCELLED")
    assert customer.go_to("ArrangingPayment") is None
    assert len(trade.reservation(customer.pay(), "PAID")["lines"]) == 1


def test_a_crawler_that_hangs_is_found_out_before_a_basket_is_sent(trade):
    _, variant = trade.last_unit()
    customer = trade.customer("en")
    customer.fill_cart(variant)

    trade.crawler.child.process.send_signal(signal.SIGSTOP)
    try:
        refusal = customer.go_to("ArrangingPayment")
    finally:
        trade.crawler.child.process.send_signal(signal.SIGCONT)

    assert "cannot confirm the stock" in refusal
    trade.catch_up()
    assert trade.crawler.call("GET", f"/v1/reservations/vendure-{active_order(customer)['code']}")[0] == 404
