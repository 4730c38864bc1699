export type { MustitOptions } from "./options";
export { MustitPlugin } from "./plugin";
