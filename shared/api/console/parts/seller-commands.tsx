// The commands that touch a seller's whole catalogue: resync, retire and delete.

import { api, obstacleOf, reply } from "../api/client";
import type { Seller } from "../api/types";
import { t } from "../language/language";
import { explain } from "../language/refusals";
import { leaveFor } from "../state/address";
import { DialogButton, FormDialog, MessageDialog, openDialog } from "../ui/dialogs";
import { NumberField } from "../ui/fields";
import { type Values, numberOrNothing } from "../ui/forms";
import { jobOutcome } from "./crawling";

const MAX_VERSION = 1_000_000_000_000_000;

export function ResyncButton({ seller }: { seller: string }) {
  async function resync({ minVersion }: Values) {
    const job = await reply(
      api.POST("/v1/sellers/{id}/resync", {
        params: { path: { id: seller } },
        body: { minVersion: numberOrNothing(minVersion) },
      }),
    );
    return jobOutcome(t("sellerCommands.announcedProduct", { count: job.count }), job);
  }
  return (
    <DialogButton label={t("sellerCommands.resync")}>
      <FormDialog
        title={t("sellerCommands.resyncSeller", { seller })}
        submitLabel={t("sellerCommands.resync")}
        isDestructive
        onSubmit={resync}
      >
        <p>{t("sellerCommands.forNewDamaged")}</p>
        <NumberField
          label={t("sellerCommands.versionsAbove")}
          name="minVersion"
          min={0}
          max={MAX_VERSION}
          placeholder={t("sellerCommands.optional")}
          hint={t("sellerCommands.highestVersionReceiver")}
        />
      </FormDialog>
    </DialogButton>
  );
}

/** Sends the number of products that the person was shown, and asks again if it has changed. */
function RetireDialog({ seller, expected, reason }: { seller: string; expected: number; reason?: string }) {
  async function retire() {
    try {
      const job = await reply(
        api.POST("/v1/sellers/{id}/retire", { params: { path: { id: seller } }, body: { expected } }),
      );
      return jobOutcome(t("sellerCommands.retiredSellerRemoved", { seller, count: job.count }), job);
    } catch (error) {
      const obstacle = obstacleOf(error);
      if (obstacle?.kind !== "productCountChanged") throw error;
      openDialog(<RetireDialog seller={seller} expected={obstacle.now} reason={explain(error)} />);
    }
  }
  return (
    <FormDialog
      title={t("sellerCommands.retireSeller", { seller })}
      submitLabel={t("sellerCommands.retireRemoveProduct", { count: expected })}
      reason={reason}
      isDestructive
      onSubmit={retire}
    >
      <p>{t("sellerCommands.scheduleRunStop")}</p>
    </FormDialog>
  );
}

export function RetireButton({ seller: { sellerId, status, totalProductCount } }: { seller: Seller }) {
  if (status !== "ACTIVE" && totalProductCount === 0) return null;
  return (
    <DialogButton label={t("sellerCommands.retire")} class="danger">
      <RetireDialog seller={sellerId} expected={totalProductCount} />
    </DialogButton>
  );
}

function whyNotDeletable({ totalProductCount: count, schedule }: Seller) {
  if (count > 0) return t("common.yourShopStill", { count });
  return schedule?.status === "ACTIVE" && t("sellerCommands.scheduleOnTurn");
}

export function DeleteSellerButton({ seller }: { seller: Seller }) {
  const [name, obstacle] = [seller.sellerId, whyNotDeletable(seller)];
  async function remove() {
    await api.DELETE("/v1/sellers/{id}", { params: { path: { id: name } } });
    await leaveFor("sellers");
    return t("common.deletedName", { name });
  }
  return (
    <DialogButton label={t("common.delete")} class="danger">
      {obstacle ? (
        <MessageDialog title={t("sellerCommands.nameCannotDeleted", { name })}>
          <p>{obstacle}</p>
        </MessageDialog>
      ) : (
        <FormDialog
          title={t("common.deleteName", { name })}
          submitLabel={t("sellerCommands.deleteSeller")}
          isDestructive
          onSubmit={remove}
        >
          <p>{t("sellerCommands.settingsForgottenOpen")}</p>
        </FormDialog>
      )}
    </DialogButton>
  );
}
