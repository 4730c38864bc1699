// Numbers, prices and times, in the user's language and time zone.

import { disarmed } from "../text/marks";
import { locale, t } from "./language";

type Instant = string | number;

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY = { day: "numeric", month: "short" } as const;
/** Each unit is used for spans below its limit, in seconds. */
const UNITS = [
  { unit: "second", seconds: 1, limit: 60 },
  { unit: "minute", seconds: 60, limit: 90 * 60 },
  { unit: "hour", seconds: 3_600, limit: 48 * 3_600 },
] as const;

export const NONE = "–";

function numberFormat(options: Intl.NumberFormatOptions) {
  const format = new Intl.NumberFormat(locale, options);
  return (value: number | null | undefined) => (value == null ? NONE : format.format(value));
}

function timeFormat(options: Intl.DateTimeFormatOptions) {
  const format = new Intl.DateTimeFormat(locale, options);
  return (time: Instant) => format.format(new Date(time));
}

export const whole = numberFormat({ maximumFractionDigits: 0 });
export const decimal = numberFormat({ maximumSignificantDigits: 10 });
export const compact = numberFormat({ notation: "compact", maximumFractionDigits: 1 });
export const won = numberFormat({ style: "currency", currency: "KRW", currencyDisplay: "narrowSymbol" });
/** Of a share of 1. */
export const percent = numberFormat({ style: "percent", minimumFractionDigits: 1 });

/** The API stops counting deliveries at a thousand. */
export const cappedCount = (count: number) => (count >= 1_000 ? `${whole(1_000)}+` : whole(count));

export const timeOfDay = timeFormat(CLOCK);
export const fullDateTime = timeFormat({ dateStyle: "medium", timeStyle: "long" });
const withSeconds = timeFormat({ ...CLOCK, second: "2-digit" });
const withDay = timeFormat({ ...DAY, ...CLOCK });
const withYear = timeFormat({ year: "numeric", ...DAY, ...CLOCK });

export const dateTime = (time: Instant) =>
  (new Date(time).getFullYear() === new Date().getFullYear() ? withDay : withYear)(time);

/** To the second if it is today. */
export const moment = (time: Instant) =>
  (new Date(time).toDateString() === new Date().toDateString() ? withSeconds : dateTime)(time);

/** The local time at which the crawler's daily counts, which follow UTC, start again. */
export const countingDayStart = () => timeOfDay(new Date().setUTCHours(0, 0, 0, 0));

function inBestUnit(milliseconds: number) {
  const span = milliseconds / 1_000;
  const { unit, seconds } = UNITS.find(({ limit }) => Math.abs(span) < limit) ?? {
    unit: "day" as const,
    seconds: 86_400,
  };
  return { unit, count: Math.round(span / seconds) };
}

export function duration(milliseconds: number) {
  const { unit, count } = inBestUnit(Math.max(milliseconds, 0));
  return new Intl.NumberFormat(locale, { style: "unit", unit }).format(count);
}

const RELATIVE = new Intl.RelativeTimeFormat(locale, { style: "short" });

/** Such as "in 5 min", or "5 min ago" for a negative span. */
export function fromNow(milliseconds: number) {
  const { unit, count } = inBestUnit(milliseconds);
  return RELATIVE.format(count, unit);
}

export function relativeTime(time: string) {
  const span = Date.parse(time) - Date.now();
  return Math.abs(span) < 5_000 ? t("format.justNow") : fromNow(span);
}

/** An error's text from the server, which is a diagnostic and is not translated. */
export const diagnostic = (text: string) =>
  disarmed(text.charAt(0).toUpperCase() + text.slice(1)).replace(/(?<![.!?…])$/, ".");
