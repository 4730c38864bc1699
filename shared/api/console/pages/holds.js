import { getAll } from "../lib/api.js";
import { holdCards } from "../ui/holds.js";
import { card, empty, heading } from "../ui/parts.js";

/** @import { Page, Seller } from "../types.js" */

/** @type {Page} */
export function holdsPage() {
  /** @type {Map<string, ReturnType<typeof holdCards>>} */
  const cardsBySeller = new Map();
  return async () => {
    /** @type {Seller[]} */
    const sellers = await getAll("sellers");
    const cards = [];
    for (const seller of sellers.filter(({ heldPrices, heldRemovals }) => heldPrices + heldRemovals > 0)) {
      const draw = cardsBySeller.get(seller.sellerId) ?? holdCards(seller.sellerId, ` of ${seller.sellerId}`);
      cardsBySeller.set(seller.sellerId, draw);
      cards.push(await draw(seller));
    }
    return [
      heading("Holds", "Steep prices and mass removals wait here for an admin."),
      cards.length ? cards : card({}, empty("Nothing is held")),
    ];
  };
}
