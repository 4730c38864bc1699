// The forms that add, change and remove a destination, rotate its secret and replay its events.

import { useState } from "preact/hooks";
import { api, reply } from "../api/client";
import type { Destination, Schemas, Seller } from "../api/types";
import { cappedCount, dateTime } from "../language/format";
import { language, t } from "../language/language";
import { STATUS_NAMES } from "../language/names";
import { ruleText } from "../language/refusals";
import { CopyDialog, DialogButton, FormDialog, openDialog } from "../ui/dialogs";
import { FieldGrid, HandleField, NumberField, SelectField, ShownIf, TextField, type Choices } from "../ui/fields";
import type { Values } from "../ui/forms";
import { FilterFields, changedFilter, filterOf } from "./destination-filter";
import { replay } from "./destinations";
import { changedParts } from "./seller-forms";

interface DestinationProps {
  destination: Destination;
}

export const DESTINATION_TYPES = {
  webhook: t("destinationForms.webhook"),
  slack: t("destinationForms.slack"),
  bus: t("destinationForms.eventBridgeBus"),
};
export const CHAT_LANGUAGES = { ko: t("destinationForms.korean"), en: t("destinationForms.english") };

function UrlField(props: { required?: boolean; initial?: string | null; hint?: string }) {
  return (
    <TextField
      {...props}
      label={t("destinationForms.url")}
      name="url"
      pattern="[Hh][Tt][Tt][Pp][Ss]?://\S+"
      rule={ruleText({ kind: "webUrl" })}
    />
  );
}

function BusField({ initial }: { initial?: string | null }) {
  return (
    <TextField
      label={t("destinationForms.busName")}
      name="bus"
      required
      initial={initial}
      hint={t("destinationForms.worksOnlyOn")}
    />
  );
}

function LanguageField({ initial }: { initial?: string | null }) {
  return (
    <SelectField
      label={t("common.language")}
      name="language"
      choices={Object.entries(CHAT_LANGUAGES)}
      initial={initial}
    />
  );
}

function showSecret({ name, secret }: Destination, advice: string) {
  if (!secret) return;
  const title = t("destinationForms.secretName", { name });
  openDialog(
    <CopyDialog
      title={title}
      label={t("destinationForms.signingSecret")}
      value={secret}
      advice={`${t("destinationForms.shownOnlyOnce")} ${advice}`}
    />,
  );
}

async function addDestination(body: Schemas["NewDestination"]) {
  showSecret(await reply(api.POST("/v1/destinations", { body })), t("destinationForms.yourReceiverVerifies"));
  return t("common.addedName", { name: body.name });
}

/** People read a chat, so they are told how much is coming before the whole catalogue is posted to it. */
async function addOrAsk(values: Values, data: FormData) {
  const { name = "", type, url, bus, language, start } = values;
  const body = { name, type, url, bus, language, start, filter: filterOf(values, data) };
  if (type !== "slack" || start !== "catalogue") return addDestination(body);
  const { count } = await reply(api.POST("/v1/filters/preview", { body: { filter: body.filter } }));
  openDialog(
    <FormDialog
      title={t("destinationForms.postProductName", { count, name })}
      submitLabel={t("destinationForms.addPostProduct", { count })}
      isDestructive
      onSubmit={() => addDestination(body)}
    >
      <p>{t("destinationForms.everyProductChosen")}</p>
    </FormDialog>,
  );
}

function AddDestinationDialog({ sellers }: { sellers: Seller[] }) {
  const [type, setType] = useState("webhook");
  const starts: Choices = [
    ["now", t("destinationForms.eventsFromNow")],
    ["catalogue", t("destinationForms.wholeCatalogueThen")],
  ];
  return (
    <FormDialog
      title={t("destinationForms.addTitle")}
      submitLabel={t("destinationForms.addDestination")}
      onSubmit={addOrAsk}
    >
      <FieldGrid>
        <HandleField label={t("common.name")} name="name" maxLength={64} />
        <SelectField
          label={t("destinationForms.type")}
          name="type"
          choices={Object.entries(DESTINATION_TYPES)}
          onChoose={setType}
        />
      </FieldGrid>
      <ShownIf when={type !== "bus"}>
        <UrlField required />
      </ShownIf>
      <ShownIf when={type === "bus"}>
        <BusField />
      </ShownIf>
      <ShownIf when={type === "slack"}>
        <LanguageField initial={language} />
      </ShownIf>
      <FilterFields sellers={sellers} />
      <SelectField label={t("destinationForms.startWith")} name="start" choices={starts} />
    </FormDialog>
  );
}

export function AddDestinationButton({ sellers }: { sellers: Seller[] }) {
  return (
    <DialogButton label={t("destinationForms.addDestination")} class="primary">
      <AddDestinationDialog sellers={sellers} />
    </DialogButton>
  );
}

export function EditDestinationButton({ destination, sellers }: DestinationProps & { sellers: Seller[] }) {
  const { name, type } = destination;
  async function save(values: Values, data: FormData) {
    const filter = await changedFilter(destination, filterOf(values, data));
    const changed = changedParts(
      { url: values.url || undefined, bus: values.bus, language: values.language },
      destination,
    );
    await api.PATCH("/v1/destinations/{name}", { params: { path: { name } }, body: { ...changed, filter } });
    const done = t("common.savedName", { name });
    return filter ? `${done} ${t("destinationForms.filterAppliesLater")}` : done;
  }
  return (
    <DialogButton label={t("common.edit")}>
      <FormDialog title={t("common.editName", { name })} submitLabel={t("common.save")} onSubmit={save}>
        {type === "bus" && <BusField initial={destination.bus} />}
        {type === "webhook" && (
          <UrlField required initial={destination.url} hint={t("destinationForms.passwordInNot")} />
        )}
        {type === "slack" && <UrlField hint={t("destinationForms.neverShownLeave")} />}
        {type === "slack" && <LanguageField initial={destination.language} />}
        <FilterFields sellers={sellers} filter={destination.filter} />
      </FormDialog>
    </DialogButton>
  );
}

export function RotateSecretButton({ destination: { name, previousSecretUntil } }: DestinationProps) {
  async function rotate({ overlapHours }: Values) {
    const rotated = await reply(
      api.POST("/v1/destinations/{name}/rotate-secret", {
        params: { path: { name } },
        body: { overlapHours: Number(overlapHours) },
      }),
    );
    const until = rotated.previousSecretUntil;
    showSecret(
      rotated,
      until ? t("destinationForms.oldOneSigns", { time: dateTime(until) }) : t("destinationForms.oldOneNo"),
    );
  }
  return (
    <DialogButton label={t("destinationForms.rotateSecret")}>
      <FormDialog
        title={t("destinationForms.rotateSecretName", { name })}
        submitLabel={t("destinationForms.rotateSecret")}
        isDestructive
        onSubmit={rotate}
      >
        <p>{t("destinationForms.requestsSignedWith")}</p>
        {previousSecretUntil && <p>{t("destinationForms.earlierSecretsGo")}</p>}
        <NumberField
          label={t("destinationForms.hoursOverlap")}
          name="overlapHours"
          min={0}
          max={720}
          required
          initial={24}
          hint={t("destinationForms.with0Every")}
        />
      </FormDialog>
    </DialogButton>
  );
}

export function DeleteDestinationButton({ destination: { name, lag } }: DestinationProps) {
  async function remove() {
    await api.DELETE("/v1/destinations/{name}", { params: { path: { name } } });
    return t("common.deletedName", { name });
  }
  return (
    <DialogButton label={t("common.delete")} class="danger">
      <FormDialog
        title={t("common.deleteName", { name })}
        submitLabel={t("destinationForms.deleteDestination")}
        isDestructive
        onSubmit={remove}
      >
        <p>{t("destinationForms.getsNothingMore", { count: cappedCount(lag.waiting) })}</p>
      </FormDialog>
    </DialogButton>
  );
}

export function ReplayButton({ name, sellers }: { name: string; sellers: Seller[] }) {
  function submit({ status, sellerId, from, to }: Values) {
    if (!(status || sellerId || from || to)) throw new Error(t("destinationForms.chooseStatusSeller"));
    const instant = (local: string | undefined, seconds: string) =>
      local ? new Date(`${local}:${seconds}`).toJSON() : undefined;
    return replay(name, {
      status: status || undefined,
      sellerId: sellerId || undefined,
      from: instant(from, "00"),
      to: instant(to, "59.999"),
    });
  }
  const any: Choices = [["", t("common.any")]];
  const rule = t("destinationForms.mustWholeDate");
  return (
    <DialogButton label={t("destinationForms.replayEvents")}>
      <FormDialog
        title={t("destinationForms.replayEventsName", { name })}
        submitLabel={t("common.replay")}
        onSubmit={submit}
      >
        <p>{t("destinationForms.eventsMatchAll")}</p>
        <FieldGrid>
          <SelectField
            label={t("common.status")}
            name="status"
            choices={[
              ...any,
              ["FAILED", STATUS_NAMES.FAILED],
              ["COMPLETED", t("common.delivered")],
              ["WAITING", STATUS_NAMES.WAITING],
            ]}
          />
          <SelectField
            label={t("common.seller")}
            name="sellerId"
            choices={[...any, ...sellers.map(({ sellerId }): Choices[0] => [sellerId, sellerId])]}
          />
          <TextField label={t("common.from")} name="from" type="datetime-local" rule={rule} />
          <TextField label={t("common.to")} name="to" type="datetime-local" rule={rule} />
        </FieldGrid>
      </FormDialog>
    </DialogButton>
  );
}
