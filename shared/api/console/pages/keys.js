import { getAll, path, post, remove, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, dateTime } from "../lib/format.js";
import { dialogButton, showToCopy } from "../ui/dialogs.js";
import { field, handleInput, select } from "../ui/fields.js";
import { badge, card, empty, heading, twoLines } from "../ui/parts.js";
import { table } from "../ui/table.js";

/** @import { IssuedKey, Key, Page } from "../types.js" */

/** @type {Record<string, string>} */
const RIGHTS = {
  read: "Look and export",
  shop: "Also check, refresh and set demand",
  admin: "Everything, backups and keys included",
};

function addKeyButton() {
  /** @type {[string, string][]} */
  const roles = Object.entries(RIGHTS).map(([role, rights]) => [role, `${capitalised(role)}: ${rights.toLowerCase()}`]);
  const body = () => [
    field("Name", handleInput("name", 40), "Who or what will use it, such as support or storefront."),
    field("Role", select("role", roles)),
  ];
  /** @param {Record<string, string>} values */
  const submit = async ({ name, role }) => {
    /** @type {IssuedKey} */
    const { key } = await post("keys", { name, role });
    showToCopy(`The key ${name}`, "Key", key, "It is shown only this once. If it is lost, delete it and add another.");
  };
  return dialogButton("Add key", { title: "Add a key", body, submitLabel: "Add key", submit }, { class: "primary" });
}

/** @param {Key} key */
const isInUseHere = ({ name }) => name === session.me()?.name;

/** @param {Key} key */
function deleteKeyButton(key) {
  const { name } = key;
  const submit = async () => {
    await remove(path("keys", name));
    return `Deleted the key ${name}.`;
  };
  const effect = isInUseHere(key)
    ? "You are signed in with it, and will be signed out."
    : "Whoever uses it is refused from then on.";
  const form = {
    title: `Delete the key ${name}?`,
    body: () => h("p", {}, effect),
    submitLabel: "Delete key",
    isDestructive: true,
    submit,
  };
  return dialogButton("Delete", form, { class: "danger", "aria-label": `Delete the key ${name}` });
}

/** @type {Page} */
export const keysPage = () => async () => {
  /** @type {Key[]} */
  const keys = await getAll("keys");
  return [
    heading(
      "Keys",
      "To rotate one without a gap, add the new key, put it to use, then delete the old.",
      addKeyButton(),
    ),
    card(
      { title: "Added keys", detail: "The key in the settings is an admin's too, and changes only there." },
      table(
        keys,
        (key) => key.name,
        [
          ["Name", (key) => [h("strong", {}, key.name), " ", isInUseHere(key) && badge("info", "Yours")], "wide"],
          ["Role", ({ role }) => twoLines(capitalised(role), RIGHTS[role])],
          ["Added", (key) => dateTime(key.createdAt), "number"],
          ["Actions", deleteKeyButton, "buttons"],
        ],
        empty("No keys have been added", "Give staff and programs their own, each with no more rights than it needs."),
      ),
    ),
  ];
};
