import { readSellers } from "../api/lists";
import { t } from "../language/language";
import { HoldCards } from "../parts/holds";
import { useLive } from "../state/live";
import { Card, Empty, Heading } from "../ui/layout";

export function HoldsPage() {
  const sellers = useLive("sellers", readSellers)?.filter(
    ({ heldPrices, heldRemovals }) => heldPrices + heldRemovals > 0,
  );
  if (!sellers) return null;
  return (
    <>
      <Heading title={t("common.holds")} detail={t("holds.steepPricesMass")} />
      {sellers.map((seller) => (
        <HoldCards key={seller.sellerId} seller={seller} namesSeller />
      ))}
      {!sellers.length && (
        <Card>
          <Empty title={t("holds.nothingHeld")} />
        </Card>
      )}
    </>
  );
}
