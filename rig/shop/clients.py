"""A customer at the Shop API, and staff at the Admin API."""

import json
import secrets
import urllib.error
import urllib.request
from typing import Any

from rig.checks import RigError, require
from rig.client import DIRECT, TIMEOUT_SECONDS, Json
from rig.shop.server import Shop

PRODUCT = """
    id name slug description enabled
    assets { source } featuredAsset { source } facetValues { id name facet { code } }
"""
VARIANT = "id sku priceWithTax currencyCode options { name }"
ORDER = "... on Order { id code state } ... on ErrorResult { errorCode message }"


class Session:
    def __init__(self, url: str) -> None:
        self._url = url
        self._headers = {"Content-Type": "application/json"}

    def ask(self, query: str, **variables: object) -> Any:  # noqa: ANN401 (any JSON value)
        """The value of the query's only field."""
        body = json.dumps({"query": query, "variables": variables}).encode()
        try:
            response = DIRECT.open(urllib.request.Request(self._url, body, self._headers), timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as refusal:
            raise RigError(f"the shop refused {query}: {refusal.read().decode()}") from None
        with response:
            if token := response.headers["vendure-auth-token"]:
                self._headers["Authorization"] = f"Bearer {token}"
            reply = json.load(response)
        require("errors" not in reply, f"the shop refused {query}: {reply}")
        [value] = reply["data"].values()
        return value


class Customer(Session):
    def __init__(self, shop: Shop, language: str = "ko") -> None:
        super().__init__(f"{shop.url}/shop-api?languageCode={language}")

    def product(self, item: int) -> Json | None:
        """`None` unless it is on sale."""
        fields = f"{PRODUCT} variants {{ {VARIANT} stockLevel }}"
        product: Json | None = self.ask(f'{{ product(slug: "mustit-{item}") {{ {fields} }} }}')
        return product

    def count_on_sale(self) -> int:
        return int(self.ask("{ products { totalItems } }")["totalItems"])

    def fill_cart(self, *variants: Json, quantity: int = 1) -> None:
        """Does all that comes before going to payment."""
        for variant in variants:
            self._change(f'addItemToOrder(productVariantId: "{variant["id"]}", quantity: {quantity})')
        email = f"{secrets.token_hex(6)}@shop.example"
        self._change(f'setCustomerForOrder(input: {{emailAddress: "{email}", firstName: "A", lastName: "Customer"}})')
        self._change('setOrderShippingAddress(input: {streetLine1: "1 Example Street", countryCode: "KR"})')
        [method] = self.ask("{ eligibleShippingMethods { id } }")
        self._change(f'setOrderShippingMethod(shippingMethodId: ["{method["id"]}"])')

    def go_to(self, state: str) -> str | None:
        """Returns the reason, if it is refused."""
        fields = "... on OrderStateTransitionError { transitionError }"
        reply = self.ask(f'mutation {{ transitionOrderToState(state: "{state}") {{ {fields} }} }}')
        return str(reply["transitionError"]) if reply else None

    def pay(self) -> Json:
        """The order, or else an error."""
        fields = f"{ORDER} ... on PaymentFailedError {{ paymentErrorMessage }}"
        payment = 'addPaymentToOrder(input: {method: "card", metadata: {}})'
        return dict(self.ask(f"mutation {{ {payment} {{ {fields} }} }}"))

    def buy(self, *variants: Json) -> Json:
        self.fill_cart(*variants)
        refusal = self.go_to("ArrangingPayment")
        require(refusal is None, f"checkout was refused: {refusal}")
        order = self.pay()
        require(order.get("state") == "PaymentSettled", f"the payment failed: {order}")
        return order

    def _change(self, mutation: str) -> None:
        reply = self.ask(f"mutation {{ {mutation} {{ {ORDER} }} }}")
        require("errorCode" not in reply, f"{mutation} failed: {reply}")


class Staff(Session):
    def __init__(self, shop: Shop) -> None:
        super().__init__(f"{shop.url}/admin-api")
        self.ask(f'mutation {{ login(username: "superadmin", password: "{shop.password}") {{ __typename }} }}')

    def product(self, item: int) -> Json | None:
        fields = f"{PRODUCT} variants {{ {VARIANT} enabled stockOnHand stockAllocated }}"
        product: Json | None = self.ask(f'{{ product(slug: "mustit-{item}") {{ {fields} }} }}')
        return product

    def count(self, listing: str) -> int:
        return int(self.ask(f"{{ {listing} {{ totalItems }} }}")["totalItems"])

    def change(self, mutation: str, input_type: str, value: object, fields: str = "__typename") -> Any:  # noqa: ANN401
        return self.ask(f"mutation($input: {input_type}!) {{ {mutation}(input: $input) {{ {fields} }} }}", input=value)
