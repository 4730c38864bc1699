import { getAll, path } from "../lib/api.js";
import { decimal } from "../lib/format.js";
import { productNames } from "../lib/lookups.js";
import { setWeightButton, uploadWeightsButton, whyWeightsAreIdle } from "../ui/demand.js";
import { filterForm, sellerFilter, syncFilters } from "../ui/filters.js";
import { card, empty, heading, link, linkButton, notice, productLink } from "../ui/parts.js";
import { Pager, table } from "../ui/table.js";

/** @import { Page, Seller, Weight } from "../types.js" */

/** @type {Page} */
export function demandPage({ query }) {
  const names = productNames();
  /** @type {Pager<Weight> | undefined} */
  let pager;
  let chosen = query.get("seller");
  syncFilters(query);

  /** @param {Seller} seller */
  async function weights(seller) {
    pager ??= new Pager(path("sellers", seller.sellerId, "demand"), { limit: 20 });
    const { items, controls } = await pager.read();
    await names.load(items);
    const idle = whyWeightsAreIdle(seller);
    const rows = table(
      items,
      (row) => row.itemNo,
      [
        ["Product", (row) => productLink({ itemNo: row.itemNo, name: names.of(row) }), "wide"],
        ["Item number", (row) => row.itemNo, "number"],
        ["Weight", (row) => decimal(row.weight), "number"],
        [
          "Actions",
          (row) => setWeightButton("Change", row, { "aria-label": `Change the weight of ${row.itemNo}` }),
          "buttons",
        ],
      ],
      empty("No weights are set", "Every product of this seller counts the same."),
    );
    const open = linkButton(path("sellers", seller.sellerId), "Open the seller");
    return [
      idle && notice("warn", "These weights steer nothing", `while ${idle}.`, open),
      card({ title: "Weights", detail: "Products that are not listed here have the weight 1." }, rows, controls),
    ];
  }

  return async () => {
    /** @type {Seller[]} */
    const sellers = await getAll("sellers");
    // Weights matter only to adaptive sellers, so those come first.
    sellers.sort((one, other) => Number(other.mode === "adaptive") - Number(one.mode === "adaptive"));
    chosen ??= sellers[0]?.sellerId ?? null;
    const seller = sellers.find(({ sellerId }) => sellerId === chosen);
    return [
      heading(
        "Demand",
        "Your shop's views or orders. An adaptive seller's stock is read more often where they are high.",
        setWeightButton("Set a weight", {}),
        uploadWeightsButton(),
      ),
      chosen && filterForm("demand", sellerFilter(sellers, chosen)),
      seller
        ? await weights(seller)
        : card({}, empty(chosen ? "No such seller" : "No sellers yet", link("sellers", "See the sellers"))),
    ];
  };
}
