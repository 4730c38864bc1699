// Numbers, prices and times as text. Times are in the user's time zone.

const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const TIME_OPTIONS = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const TIME = new Intl.DateTimeFormat("en-GB", TIME_OPTIONS);
const DATE_TIME = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", ...TIME_OPTIONS });
const FULL_DATE_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const NONE = "–";

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** @param {number} value */
export const compact = (value) => COMPACT.format(value);

/** @param {number | null} amount */
export const krw = (amount) => (amount === null ? NONE : `₩${number(amount)}`);

/** @param {number} count @param {string} noun */
export const pluralise = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The API stops counting deliveries at a thousand. @param {number} count */
export const cappedCount = (count) => (count >= 1000 ? "1,000+" : number(count));

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `IN_PROGRESS` becomes "In progress". @param {string} name */
export const humanise = (name) => capitalised(name.toLowerCase().replaceAll("_", " "));

/** @param {string | number} time */
export const timeOfDay = (time) => TIME.format(new Date(time));

/** @param {string | number} time */
export const dateTime = (time) => DATE_TIME.format(new Date(time));

/** @param {string} time */
export const fullDateTime = (time) => FULL_DATE_TIME.format(new Date(time));

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes >= 48 * 60) return `${Math.round(minutes / (24 * 60))} days`;
  const hours = `${Math.floor(minutes / 60)} h`;
  return minutes % 60 ? `${hours} ${minutes % 60} min` : hours;
}

/** @param {string} time */
export function relativeTime(time) {
  const age = Date.now() - Date.parse(time);
  if (Math.abs(age) < 5_000) return "just now";
  return age > 0 ? `${duration(age)} ago` : `in ${duration(-age)}`;
}
