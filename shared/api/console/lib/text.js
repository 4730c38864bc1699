// Characters that cannot be seen, or that change how their neighbours are shown.

/** Isolation is not enough against these, since U+2069 and U+2029 end an isolate early. */
const DIRECTION_CONTROLS = /[\u2029\u202A-\u202E\u2066-\u2069]/g;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Z}]/gu;

/** @type {Record<string, string>} */
const SYMBOLS = { " ": "␣", "\n": "↵", "\t": "⇥" };

/** @param {string} character */
const codeOf = (character) => `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

/** Shows direction controls by their codes, so that they have no effect. @param {string} text */
export const disarmed = (text) => text.replace(DIRECTION_CONTROLS, codeOf);

/** What is left when everything that takes no ink is taken out. @param {string} text */
export const inked = (text) => text.replace(INVISIBLE, "");

/** Shows every invisible character. Spaces between words are left alone. @param {string} text */
export function revealed(text) {
  const hasInk = inked(text) !== "";
  return text.replace(INVISIBLE, (character) =>
    character === " " && hasInk ? " " : (SYMBOLS[character] ?? codeOf(character)),
  );
}
