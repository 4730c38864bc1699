/** Under the 255 characters that every database takes. */
const MAX_NAME_CHARACTERS = 200;

export function fitted(name: string): string {
  return [...name].slice(0, MAX_NAME_CHARACTERS).join("");
}
