// Characters that cannot be seen, or that change how their neighbours are shown.

/** Isolation is not enough against these, since U+2069 and U+2029 end an isolate early. */
const DIRECTION_CONTROLS = /[\u2029\u202A-\u202E\u2066-\u2069]/g;
/** No script needs more on one letter, and more are drawn over the lines around it. */
const STACKED_MARKS = /(\p{M}{3})\p{M}+/gu;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Z}\u2800]/gu;
const SYMBOLS: Record<string, string> = { " ": "␣", "\n": "↵", "\t": "⇥" };

const codeOf = (character: string) => `[U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}]`;

/** A seller's text that can do nothing to the text around it. */
export const disarmed = (text: string) => text.replace(DIRECTION_CONTROLS, codeOf).replace(STACKED_MARKS, "$1");

/** What is left when everything that takes no ink is taken out. */
export const inked = (text: string) => text.replace(INVISIBLE, "");

/** Whether there is anything in it to read, or to click on. */
export const isLegible = (text: string) => /\P{M}/u.test(inked(text));

/** Shows every invisible character. Spaces between words are left alone. */
export function revealed(text: string) {
  const hasInk = inked(text) !== "";
  return text.replace(INVISIBLE, (character) =>
    character === " " && hasInk ? " " : (SYMBOLS[character] ?? codeOf(character)),
  );
}

/** Never ends with half a character. */
export const headOf = (text: string, length: number) => text.slice(0, length).replace(/\p{Surrogate}$/u, "");

export const tailOf = (text: string, length: number) => text.slice(-length).replace(/^\p{Surrogate}/u, "");

/** The middle is what goes, since a size or a model number comes last. */
export function shortened(text: string, length: number) {
  return text.length > length ? `${headOf(text, length / 2)} … ${tailOf(text, length / 2)}` : text;
}
