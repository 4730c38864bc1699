import { getAll } from "../lib/api.js";
import { countingDayStart } from "../lib/format.js";
import { card, heading } from "../ui/parts.js";
import { sellersTable } from "../ui/runs.js";
import { addSellerButton } from "../ui/seller-forms.js";

/** @import { Page } from "../types.js" */

/** @type {Page} */
export const sellersPage = () => async () => [
  heading(
    "Sellers",
    `Stock age is the mean over a seller's products. A day's requests are counted from ${countingDayStart()}.`,
    addSellerButton(),
  ),
  card({}, sellersTable(await getAll("sellers"), "Add one by its handle on the marketplace, then crawl it.")),
];
