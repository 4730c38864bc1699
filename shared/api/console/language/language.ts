// The console's words. The browser's language chooses them, unless the user has chosen another.
import { IntlMessageFormat } from "intl-messageformat";
import en from "./en.json";
import ko from "./ko.json";

export type Language = "en" | "ko";
type Catalogue = Record<keyof typeof en, string>;

const STORAGE_KEY = "crawler-language";
/** The type makes a message that is missing in Korean an error. */
const CATALOGUES: Record<Language, Catalogue> = { en, ko };

const isLanguage = (code: string | null | undefined) => code === "en" || code === "ko";

export const language: Language =
  [localStorage.getItem(STORAGE_KEY), ...navigator.languages.map((tag) => tag.split("-")[0])].find(isLanguage) ?? "en";

/** British English puts the day first, and counts hours to 24. */
export const locale = { en: "en-GB", ko: "ko-KR" }[language];

/** Every word is made once, as the console loads, so it loads again. The address and the sign-in stay. */
export function chooseLanguage(chosen: Language) {
  localStorage.setItem(STORAGE_KEY, chosen);
  location.reload();
}

const formats = new Map<keyof Catalogue, IntlMessageFormat>();

/** A message in ICU syntax, with its values filled in. */
export function t(key: keyof Catalogue, values?: Record<string, string | number>): string {
  const format = formats.get(key) ?? new IntlMessageFormat(CATALOGUES[language][key], locale, {}, { ignoreTag: true });
  formats.set(key, format);
  return String(format.format(values));
}
