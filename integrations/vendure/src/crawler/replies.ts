/** The parts of the crawler's replies that the plugin uses. Other fields are dropped, and new reasons pass. */

import { z } from "zod";

const product = z.object({
  itemNo: z.number(),
  brand: z.string().nullable(),
  brandNameKr: z.string().nullable(),
  description: z.string().nullable(),
  images: z.array(z.string()),
  options: z.array(z.object({ optionNo: z.number(), color: z.string().nullable(), size: z.string().nullable() })),
  offer: z
    .object({
      name: z.string(),
      price: z.number().nullable(),
      withheld: z.string().nullable(),
      totalStock: z.number(),
      options: z.array(z.object({ optionNo: z.number(), stock: z.number() })),
    })
    .nullish(),
});

export const storedProduct = product
  .extend({ version: z.number() })
  .transform(({ version, ...product }) => ({ version, product }));

export const cataloguePage = z.object({ items: z.array(storedProduct), nextCursor: z.string().nullish() });

export const feedPage = z.object({
  items: z.array(z.object({ data: z.object({ version: z.number(), product }) }).transform((event) => event.data)),
  cursor: z.string(),
  more: z.boolean(),
});

export const reservation = z.object({
  status: z.string(),
  /** In the order of the basket. */
  lines: z.array(z.object({ reason: z.string().nullable(), available: z.number().nullable() })),
});

export type CrawledProduct = z.output<typeof product>;
export type ProductVersion = z.output<typeof storedProduct>;
export type CataloguePage = z.output<typeof cataloguePage>;
export type FeedPage = z.output<typeof feedPage>;
export type Reservation = z.output<typeof reservation>;
