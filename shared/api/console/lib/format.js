// Numbers, prices and times as text. Times are in the user's time zone.

const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const TIME_OPTIONS = /** @type {const} */ ({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const TIME = new Intl.DateTimeFormat("en-GB", TIME_OPTIONS);
const DATE_TIME = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", ...TIME_OPTIONS });
const YEAR_DATE_TIME = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  ...TIME_OPTIONS,
});
const TIME_WITH_SECONDS = new Intl.DateTimeFormat("en-GB", { ...TIME_OPTIONS, second: "2-digit" });
const FULL_DATE_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const NONE = "–";

/** @param {number} value */
export const number = (value) => NUMBER.format(value);

/** Keeps fractions. @param {number} value */
export const decimal = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 10 });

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
export function dateTime(time) {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? DATE_TIME : YEAR_DATE_TIME).format(date);
}

/** To the second if it is today. @param {string | number} time */
export function moment(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? TIME_WITH_SECONDS.format(date) : dateTime(time);
}

/** The local time at which the crawler's daily counts, which follow UTC, start again. */
export const countingDayStart = () => timeOfDay(new Date().setUTCHours(0, 0, 0, 0));

/** @type {Record<string, string>} */
const REQUEST_NAMES = {
  MINISHOP: "the listing",
  SEARCH: "the search listing",
  PRODUCT_DETAIL: "the detail",
  PRODUCT_OPTION: "the options",
};

/** An error's text, which the API has in no other form, without the API's names for things. @param {string} text */
export function inOwnWords(text) {
  return text
    .replace(/\b([A-Z_]+): (?=HTTP \d)/g, (written, type) =>
      REQUEST_NAMES[type] ? `${REQUEST_NAMES[type]} answered ` : written,
    )
    .replaceAll("dailyRequests", "requests a day");
}

/** The server's words as a sentence. @param {string} text */
export const sentence = (text) => capitalised(inOwnWords(text)).replace(/(?<![.!?…])$/, ".");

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
