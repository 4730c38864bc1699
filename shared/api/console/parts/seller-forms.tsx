// The forms that add a seller and change one.

import { useState } from "preact/hooks";
import { api, reply } from "../api/client";
import type { Schemas, Seller } from "../api/types";
import { t } from "../language/language";
import { LISTINGS, MODES, STATUS_NAMES } from "../language/names";
import { DialogButton, FormDialog } from "../ui/dialogs";
import { Checkbox, FieldGrid, HandleField, LineField, NumberField, SelectField, ShownIf } from "../ui/fields";
import { type Values, numberOrNothing } from "../ui/forms";
import { warning } from "../ui/toasts";
import { unlessHeldUp } from "./crawling";

type Settings = Pick<Seller, "intervalDays" | "sweepMinutes" | "dailyRequests" | "priceGuard" | "lastPriceGuard"> &
  Partial<Seller>;

const DEFAULT_GUARD = { dropPercent: 50, allowedPerListing: 0 };
const DEFAULTS: Settings = {
  intervalDays: 1,
  sweepMinutes: 30,
  priceGuard: DEFAULT_GUARD,
  lastPriceGuard: DEFAULT_GUARD,
};

function SettingFields({ seller }: { seller: Settings }) {
  const [isGuarded, setGuarded] = useState(Boolean(seller.priceGuard));
  return (
    <>
      <LineField label={t("common.name")} name="name" maxLength={200} required initial={seller.name} />
      <FieldGrid>
        <NumberField
          label={t("sellerForms.intervalInDays")}
          name="intervalDays"
          min={1}
          max={30}
          required
          initial={seller.intervalDays}
          hint={t("sellerForms.intervalHint")}
        />
        <SelectField
          label={t("sellerForms.listing")}
          name="listing"
          choices={Object.entries(LISTINGS)}
          initial={seller.listing}
          hint={t("sellerForms.ifMiniShop")}
        />
      </FieldGrid>
      <SelectField
        label={t("sellerForms.mode")}
        name="mode"
        choices={Object.entries(MODES)}
        initial={seller.mode}
        hint={t("sellerForms.fullReadsEverything")}
      />
      <FieldGrid>
        <NumberField
          label={t("sellerForms.requestsDay")}
          name="dailyRequests"
          min={1}
          max={100_000_000}
          initial={seller.dailyRequests}
          placeholder={t("sellerForms.automatic")}
          hint={t("sellerForms.whenAdaptiveBy")}
        />
        <NumberField
          label={t("sellerForms.sweepInMinutes")}
          name="sweepMinutes"
          min={5}
          max={1_440}
          required
          initial={seller.sweepMinutes}
          hint={t("sellerForms.whenAdaptiveHow")}
        />
      </FieldGrid>
      <Checkbox
        label={t("sellerForms.holdSteepPrices")}
        name="priceGuard"
        initial={Boolean(seller.priceGuard)}
        onToggle={setGuarded}
      />
      <ShownIf when={isGuarded}>
        <FieldGrid>
          <NumberField
            label={t("sellerForms.steepFallIn")}
            name="dropPercent"
            min={1}
            max={99}
            required
            initial={seller.lastPriceGuard.dropPercent}
            hint={t("sellerForms.largerFallSteep")}
          />
          <NumberField
            label={t("sellerForms.steepFallsAllowed")}
            name="allowedPerListing"
            min={0}
            max={1_000_000}
            required
            initial={seller.lastPriceGuard.allowedPerListing}
            hint={t("sellerForms.withMoreIn")}
          />
        </FieldGrid>
      </ShownIf>
    </>
  );
}

function settingsOf(values: Values) {
  const { name = "", listing, mode, priceGuard, dropPercent, allowedPerListing } = values;
  return {
    name,
    intervalDays: Number(values.intervalDays),
    listing,
    mode,
    dailyRequests: numberOrNothing(values.dailyRequests) ?? null,
    sweepMinutes: Number(values.sweepMinutes),
    priceGuard: priceGuard ? { dropPercent: Number(dropPercent), allowedPerListing: Number(allowedPerListing) } : null,
  };
}

export function changedParts<T extends object>(entered: T, shown: Partial<Record<keyof T, unknown>>) {
  return Object.fromEntries(
    Object.entries(entered).filter(([name, value]) => value !== shown[name as keyof T]),
  ) as Partial<T>;
}

/** Only what differs from what the form showed, so that another admin's changes are kept. */
function patchOf(values: Values, shown: Seller): Schemas["SellerPatch"] {
  const { priceGuard, ...plain } = settingsOf(values);
  const figures = priceGuard && changedParts(priceGuard, shown.lastPriceGuard);
  const isGuardChanged = Boolean(priceGuard) !== Boolean(shown.priceGuard) || Object.keys(figures ?? {}).length > 0;
  return {
    ...changedParts({ ...plain, status: values.status }, shown),
    ...(isGuardChanged && { priceGuard: figures }),
  };
}

/** Why what was just saved will not do what it seems to, if there is a reason. */
function caveatOf(saved: Seller, before: Settings) {
  const { mode, schedule, dailyRequests, sweepMinutes, intervalDays, requests } = saved;
  const isScheduled = schedule?.status === "ACTIVE";
  const isSweepChanged = sweepMinutes !== before.sweepMinutes;
  if (mode === "adaptive" && !isScheduled) return t("sellerForms.butAdaptiveMode");
  if (mode !== "adaptive" && ((dailyRequests && dailyRequests !== before.dailyRequests) || isSweepChanged))
    return t("sellerForms.butRequestsDay");
  if (!isScheduled && intervalDays !== before.intervalDays) return t("sellerForms.butIntervalDoes");
  const minutes = requests.sweepEveryMinutes ?? 0;
  return isSweepChanged && minutes > sweepMinutes && t("sellerForms.butRequestsDayAfford", { minutes });
}

async function addSeller(values: Values) {
  const [name = "", schedule] = [values.sellerId, "schedule" in values];
  const added = await reply(api.POST("/v1/sellers", { body: { sellerId: name, ...settingsOf(values), schedule } }));
  const [done, caveat] = [t("common.addedName", { name }), caveatOf(added, DEFAULTS)];
  if (caveat) return warning(`${done} ${caveat}`);
  return schedule ? unlessHeldUp(done) : `${done} ${t("sellerForms.nothingReadUntil")}`;
}

export function AddSellerButton() {
  return (
    <DialogButton label={t("sellerForms.addSeller")} class="primary">
      <FormDialog title={t("sellerForms.addTitle")} submitLabel={t("sellerForms.addSeller")} onSubmit={addSeller}>
        <HandleField
          label={t("sellerForms.sellerId")}
          name="sellerId"
          maxLength={49}
          hint={t("sellerForms.sellerHandleOn")}
        />
        <SettingFields seller={DEFAULTS} />
        <Checkbox label={t("sellerForms.scheduleStartFirst")} name="schedule" />
      </FormDialog>
    </DialogButton>
  );
}

export function EditSellerButton({ seller }: { seller: Seller }) {
  const name = seller.sellerId;
  async function save(values: Values) {
    const saved = await reply(
      api.PATCH("/v1/sellers/{id}", { params: { path: { id: name } }, body: patchOf(values, seller) }),
    );
    const [done, caveat] = [t("common.savedName", { name }), caveatOf(saved, seller)];
    return caveat ? warning(`${done} ${caveat}`) : done;
  }
  return (
    <DialogButton label={t("common.edit")}>
      <FormDialog title={t("common.editName", { name })} submitLabel={t("common.save")} onSubmit={save}>
        <SettingFields seller={seller} />
        <SelectField
          label={t("common.status")}
          name="status"
          choices={[
            ["ACTIVE", STATUS_NAMES.ACTIVE],
            ["INACTIVE", STATUS_NAMES.INACTIVE],
          ]}
          initial={seller.status}
          hint={t("sellerForms.deactivatingCancelsOpen")}
        />
      </FormDialog>
    </DialogButton>
  );
}
