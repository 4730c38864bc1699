// Sellers' text, times and links.

import type { ComponentChildren } from "preact";
import { fullDateTime, NONE, relativeTime } from "../language/format";
import { t } from "../language/language";
import { hrefOf } from "../state/address";
import { disarmed, headOf, isLegible } from "../text/marks";

/** More than fits in the lines that are shown. */
const MAX_CLAMPED_LENGTH = 400;
const MAX_UNCUT_LENGTH = 40;

interface TextProps {
  text: string | null | undefined;
}

/** A seller's text: isolated, so that its direction cannot reorder its neighbours, and marked as Korean. */
export function Foreign({ text }: TextProps) {
  return text ? (
    <bdi lang="ko" dir="ltr">
      {disarmed(text)}
    </bdi>
  ) : (
    <>{NONE}</>
  );
}

const tooltip = (text: string) =>
  text.length > MAX_UNCUT_LENGTH ? disarmed(headOf(text, MAX_CLAMPED_LENGTH)) : undefined;

/** A seller's text, cut to a few lines. */
export function Clamped({ text }: TextProps) {
  return (
    <span class="clamped" title={tooltip(text ?? "")}>
      <Foreign text={text && headOf(disarmed(text), MAX_CLAMPED_LENGTH)} />
    </span>
  );
}

/** A name that cannot be seen gives way to `fallback`, so that there is always something to click on. */
export const legibleName = (name: string | null | undefined, fallback: string | number) =>
  name && isLegible(headOf(disarmed(name), MAX_UNCUT_LENGTH)) ? name : String(fallback);

export function NamedLink({ to, name }: { to: string; name: string }) {
  return (
    <a href={hrefOf(to)} class="clamped" title={tooltip(name)}>
      <Foreign text={headOf(disarmed(name), MAX_CLAMPED_LENGTH)} />
    </a>
  );
}

export function ProductLink({ itemNo, name }: { itemNo: number; name?: string | null }) {
  return <NamedLink to={`products/${itemNo}`} name={legibleName(name, itemNo)} />;
}

export const SellerLink = ({ id }: { id: string }) => <a href={hrefOf(`sellers/${id}`)}>{id}</a>;

export const LinkButton = ({ href, label }: { href: string; label: string }) => (
  <a href={href} class="button">
    {label}
  </a>
);

/** The address comes from the marketplace, so it could be `javascript:`. */
export function MarketplaceLink({ url, label }: { url: string | null | undefined; label: string }) {
  return url && /^https?:\/\//i.test(url) ? (
    <a class="button" href={url} target="_blank" rel="noreferrer">
      {label}
    </a>
  ) : null;
}

/** The line under a product's name. */
export function Byline({ brand, parts }: { brand?: string | null; parts: ComponentChildren[] }) {
  const brandName = brand && (
    <span class="brand-name" title={tooltip(brand)}>
      <Foreign text={headOf(brand, MAX_CLAMPED_LENGTH)} />
    </span>
  );
  return (
    <>
      {[brandName, ...parts].filter(Boolean).map((part, index) => (
        <>
          {index > 0 && " · "}
          {part}
        </>
      ))}
    </>
  );
}

export function Time({ at, fallback = t("text.never") }: { at: string | null | undefined; fallback?: string }) {
  return at ? (
    <time dateTime={at} title={fullDateTime(at)}>
      {relativeTime(at)}
    </time>
  ) : (
    <>{fallback}</>
  );
}
