import type { CrawledProduct } from "../crawler/replies";

export interface Size {
  /** Colour and size. A variant is known by it, because sellers renumber their options. */
  label: string;
  optionNo?: number;
  stock: number;
}

const ONLY_SIZE = "FREE";

export function isOnSale(product: CrawledProduct): boolean {
  return product.offer?.withheld === null;
}

/** Of options that have the same label, the one with the most stock stands for all. */
export function sizesOf(product: CrawledProduct): Size[] {
  const offer = isOnSale(product) ? product.offer : null;
  if (product.options.length === 0) {
    return [{ label: ONLY_SIZE, stock: offer?.totalStock ?? 0 }];
  }
  const stocks = new Map(offer?.options.map((option) => [option.optionNo, option.stock]));
  const sizes = new Map<string, Size>();
  for (const { optionNo, color, size } of product.options) {
    const label = [color, size].filter(Boolean).join(" / ") || ONLY_SIZE;
    const stock = stocks.get(optionNo) ?? 0;
    if (stock > (sizes.get(label)?.stock ?? -1)) sizes.set(label, { label, optionNo, stock });
  }
  return [...sizes.values()];
}
