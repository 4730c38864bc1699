import { INestApplication } from "@nestjs/common";
import {
  ChannelService,
  CurrencyCode,
  dummyPaymentHandler,
  LanguageCode,
  Populator,
  RequestContextService,
} from "@vendure/core";

/** Does nothing to a shop that has been set up. */
export async function setUpKoreanShop(app: INestApplication): Promise<void> {
  const contexts = app.get(RequestContextService);
  const ctx = await contexts.create({ apiType: "admin" });
  if (ctx.channel.defaultCurrencyCode === CurrencyCode.KRW) return;

  await app.get(Populator).populateInitialData({
    defaultLanguage: LanguageCode.ko,
    defaultZone: "대한민국",
    countries: [{ code: "KR", name: "대한민국", zone: "대한민국" }],
    taxRates: [{ name: "부가가치세", percentage: 10 }],
    shippingMethods: [{ name: "Free", price: 0 }],
    paymentMethods: [
      {
        name: "Card",
        handler: { code: dummyPaymentHandler.code, arguments: [{ name: "automaticSettle", value: "true" }] },
      },
    ],
    collections: [],
  });
  await app.get(ChannelService).update(await contexts.create({ apiType: "admin" }), {
    id: ctx.channelId,
    defaultCurrencyCode: CurrencyCode.KRW,
    availableCurrencyCodes: [CurrencyCode.KRW],
    pricesIncludeTax: true,
  });
}
