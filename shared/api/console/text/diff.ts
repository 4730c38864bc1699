// Where two texts differ.
import { diffArrays } from "diff";
import { headOf, tailOf } from "./marks";

export interface Piece {
  kind: "same" | "removed" | "added";
  text: string;
}

/** Whole words read best, but an edit inside a very long one must still be found, so those go by character. */
const TOKEN = /(?<![\p{L}\p{N}])[\p{L}\p{N}]{1,30}(?![\p{L}\p{N}])|./gsu;
/** A description can be a megabyte, and the page waits for the comparison. */
const LIMITS = { maxEditLength: 1_000, timeout: 1_000 };
const CONTEXT_LENGTH = 30;

/** For a text that was largely rewritten: all between the first difference and the last. */
function roughly(from: string[], to: string[]): Piece[] {
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter && from[head] === to[head]) head++;
  while (head + tail < shorter && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  return [
    { kind: "same", text: from.slice(0, head).join("") },
    { kind: "removed", text: from.slice(head, from.length - tail).join("") },
    { kind: "added", text: to.slice(head, to.length - tail).join("") },
    { kind: "same", text: from.slice(from.length - tail).join("") },
  ];
}

/** Neighbouring words that were replaced read better as one replacement. */
function joined(pieces: Piece[]) {
  const result: Piece[] = [];
  const run = { removed: "", added: "" };
  const endRun = () => {
    result.push({ kind: "removed", text: run.removed }, { kind: "added", text: run.added });
    run.removed = run.added = "";
  };
  for (const [index, { kind, text }] of pieces.entries()) {
    if (kind !== "same") {
      run[kind] += text;
    } else if (text === " " && run.removed && run.added && pieces[index + 1]) {
      run.removed += text;
      run.added += text;
    } else {
      endRun();
      result.push({ kind, text });
    }
  }
  endRun();
  return result;
}

/** Both texts, whole, as one sequence. */
export function compareTexts(from: string, to: string): Piece[] {
  const [before, after] = [from.match(TOKEN) ?? [], to.match(TOKEN) ?? []];
  const exact = diffArrays(before, after, LIMITS)?.map(({ added, removed, value }): Piece => ({
    kind: added ? "added" : removed ? "removed" : "same",
    text: value.join(""),
  }));
  return (exact ? joined(exact) : roughly(before, after)).filter((piece) => piece.text);
}

/** Each group of nearby differences, with a little of the text around it. */
export function passagesOf(pieces: Piece[]) {
  const groups: Piece[][] = [[]];
  for (const piece of pieces) {
    if (piece.kind !== "same" || piece.text.length <= 2 * CONTEXT_LENGTH) {
      groups.at(-1)?.push(piece);
      continue;
    }
    groups.at(-1)?.push({ kind: "same", text: `${headOf(piece.text, CONTEXT_LENGTH)}…` });
    groups.push([{ kind: "same", text: `…${tailOf(piece.text, CONTEXT_LENGTH)}` }]);
  }
  return groups.filter((group) => group.some((piece) => piece.kind !== "same"));
}
