import { readSellers } from "../api/lists";
import { countingDayStart } from "../language/format";
import { t } from "../language/language";
import { SellersTable } from "../parts/runs";
import { AddSellerButton } from "../parts/seller-forms";
import { ImportSellersButton } from "../parts/seller-import";
import { useLive } from "../state/live";
import { Card, Heading } from "../ui/layout";

export function SellersPage() {
  const sellers = useLive("sellers", readSellers);
  if (!sellers) return null;
  return (
    <>
      <Heading title={t("common.sellers")} detail={t("sellers.stockAgeMean", { time: countingDayStart() })}>
        <ImportSellersButton />
        <AddSellerButton />
      </Heading>
      <Card>
        <SellersTable sellers={sellers}>{t("sellers.addOneBy")}</SellersTable>
      </Card>
    </>
  );
}
