import { api, reply } from "../api/client";
import { readAll } from "../api/lists";
import type { Key } from "../api/types";
import { dateTime } from "../language/format";
import { t } from "../language/language";
import { ROLES, nameIn } from "../language/names";
import { useLive } from "../state/live";
import { identity } from "../state/session";
import { CopyDialog, DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { HandleField, SelectField, type Choices } from "../ui/fields";
import type { Values } from "../ui/forms";
import { Badge, Card, Empty, Heading, TwoLines } from "../ui/layout";
import { Table, actionsColumn, type Column } from "../ui/table";

const RIGHTS = {
  read: t("keys.lookExport"),
  shop: t("keys.alsoCheckRefresh"),
  admin: t("keys.everythingBackupsKeys"),
};

const isInUseHere = ({ name }: Key) => name === identity.value?.name;

async function addKey({ name = "", role = "" }: Values) {
  const { key } = await reply(api.POST("/v1/keys", { body: { name, role } }));
  const advice = t("keys.shownOnlyOnce");
  openDialog(<CopyDialog title={t("keys.keyName", { name })} label={t("keys.key")} value={key} advice={advice} />);
}

function AddKeyButton() {
  const roles: Choices = Object.entries(RIGHTS).map(([role, rights]) => [
    role,
    `${nameIn(ROLES, role)}: ${rights.toLowerCase()}`,
  ]);
  return (
    <DialogButton label={t("keys.addKey")} class="primary">
      <FormDialog title={t("keys.addTitle")} submitLabel={t("keys.addKey")} onSubmit={addKey}>
        <HandleField label={t("common.name")} name="name" maxLength={40} hint={t("keys.whoWhatWill")} />
        <SelectField label={t("keys.role")} name="role" choices={roles} />
      </FormDialog>
    </DialogButton>
  );
}

function DeleteKeyButton({ of: key }: { of: Key }) {
  const { name } = key;
  async function remove() {
    await api.DELETE("/v1/keys/{name}", { params: { path: { name } } });
    return t("keys.deletedKeyName", { name });
  }
  return (
    <DialogButton label={t("common.delete")} class="danger" aria-label={t("keys.deleteKeyName", { name })}>
      <FormDialog
        title={t("keys.deleteQuestion", { name })}
        submitLabel={t("keys.deleteKey")}
        isDestructive
        onSubmit={remove}
      >
        <p>{isInUseHere(key) ? t("keys.youSignedIn") : t("keys.whoeverUsesRefused")}</p>
      </FormDialog>
    </DialogButton>
  );
}

const COLUMNS: Column<Key>[] = [
  [
    t("common.name"),
    (key) => (
      <>
        <strong>{key.name}</strong> {isInUseHere(key) && <Badge tone="info">{t("keys.yours")}</Badge>}
      </>
    ),
    "wide",
  ],
  [t("keys.role"), ({ role }) => <TwoLines second={nameIn(RIGHTS, role)}>{nameIn(ROLES, role)}</TwoLines>],
  [t("keys.added"), (key) => dateTime(key.createdAt), "number"],
  actionsColumn((key) => <DeleteKeyButton of={key} />),
];

export function KeysPage() {
  const keys = useLive("keys", () => readAll((options) => api.GET("/v1/keys", options)));
  if (!keys) return null;
  const empty = <Empty title={t("keys.noKeysHave")}>{t("keys.giveStaffPrograms")}</Empty>;
  return (
    <>
      <Heading title={t("common.keys")} detail={t("keys.rotateOneWithout")}>
        <AddKeyButton />
      </Heading>
      <Card title={t("keys.addedKeys")} detail={t("keys.keyInSettings")}>
        <Table rows={keys} keyOf={(key) => key.name} columns={COLUMNS} empty={empty} />
      </Card>
    </>
  );
}
