"""The simulated marketplace, controlled through its `/_sim` routes."""

from rig.client import Json, call_ok
from rig.paths import binary
from rig.processes import Child
from rig.running import Running


class Market(Running):
    def __init__(self) -> None:
        self.child = Child("the simulator", [binary("crawler-simulator")], piped=True)
        with self.stopping_on_error():
            self.url = self.child.read_line()

    def stop(self) -> None:
        self.child.stop()

    def add(self, seller: str, count: int) -> list[int]:
        """Returns the new items' numbers."""
        return list(call_ok("POST", f"{self.url}/_sim/items", {"seller": seller, "count": count}))

    def add_in_stock(self, seller: str, count: int, units: int) -> list[int]:
        """Like `add`, with so many `units` of every size."""
        items, truth = self.add(seller, count), self.items()
        for item in items:
            self.edit(item, stock=dict.fromkeys(truth[item]["stock"], units))
        return items

    def edit(self, item: int, **fields: object) -> None:
        call_ok("PATCH", f"{self.url}/_sim/items/{item}", fields)

    def slash_prices(self, items: list[int]) -> list[Json]:
        """Divides their prices by ten, and returns each fall as the API lists a held price."""
        truth = self.items()
        falls = [
            {
                "itemNo": item,
                "name": truth[item]["name"],
                "from": truth[item]["price"],
                "to": truth[item]["price"] // 10,
            }
            for item in items
        ]
        for fall in falls:
            self.edit(fall["itemNo"], price=fall["to"])
        return falls

    def remove(self, item: int) -> None:
        call_ok("DELETE", f"{self.url}/_sim/items/{item}")

    def restore(self, item: int) -> None:
        call_ok("POST", f"{self.url}/_sim/items/{item}/restore")

    def items(self) -> dict[int, Json]:
        return {item["itemNo"]: item for item in call_ok("GET", f"{self.url}/_sim/items")}

    def set_quirks(self, **quirks: object) -> None:
        call_ok("PUT", f"{self.url}/_sim/quirks", quirks)

    def set_outage(self, status: int | None) -> None:
        call_ok("PUT", f"{self.url}/_sim/outage", status)

    def log(self) -> list[Json]:
        """Every request that a crawler has made, oldest first."""
        return list(call_ok("GET", f"{self.url}/_sim/log"))

    def reads(self, since: int = 0) -> list[tuple[str, int]]:
        """The route and item of each request about a product, after the first `since` of the log, sorted."""
        return sorted((request["route"], request["item"]) for request in self.log()[since:] if "item" in request)

    def sell_out(self, item: int) -> None:
        self.edit(item, stock=dict.fromkeys(self.items()[item]["stock"], 0))

    def leave_units(self, item: int, units: int) -> Json:
        """Sets the stock of its first size, and returns a basket's line for one unit of that."""
        stock = self.items()[item]["stock"]
        self.edit(item, stock=stock | {min(stock): units})
        return {"itemNo": item, "optionNo": int(min(stock)), "quantity": 1}

    def set_price(self, item: int, price: int) -> None:
        """Before and after coupons alike."""
        self.edit(item, price=price, sellingPrice=price, originalPrice=price * 2)
