/** A Korean Vendure shop with the plugin, for trying it out and for the tests. Its payments are pretended. */

import path from "node:path";

import {
  BigIntMoneyStrategy,
  bootstrap,
  DefaultLogger,
  dummyPaymentHandler,
  LanguageCode,
  LogLevel,
} from "@vendure/core";
import express from "express";
import { MustitPlugin } from "vendure-plugin-mustit";

import { FolderStorage } from "./folder-storage";
import { setUpKoreanShop } from "./set-up";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

class WholeWon extends BigIntMoneyStrategy {
  override precision = 0;
}

async function main(): Promise<void> {
  const port = Number(setting("SHOP_PORT"));
  const assets = path.join(setting("SHOP_FOLDER"), "assets");
  const database = process.env.SHOP_DATABASE_URL;
  const app = await bootstrap({
    apiOptions: {
      hostname: "127.0.0.1",
      cors: false,
      port,
      middleware: [{ route: "assets", handler: express.static(assets) }],
    },
    authOptions: {
      tokenMethod: "bearer",
      superadminCredentials: { identifier: "superadmin", password: setting("SHOP_PASSWORD") },
    },
    // Without PostgreSQL, it runs as Vendure does out of the box: hundredths of a won, in a database in memory.
    dbConnectionOptions: { synchronize: true, ...(database ? { type: "postgres", url: database } : { type: "sqljs" }) },
    entityOptions: database ? { moneyStrategy: new WholeWon() } : {},
    defaultLanguageCode: LanguageCode.ko,
    assetOptions: {
      assetStorageStrategy: new FolderStorage(assets, `http://127.0.0.1:${port}/assets`),
      assetPreviewStrategy: { generatePreviewImage: (_ctx, _type, picture) => Promise.resolve(picture) },
    },
    paymentOptions: { paymentMethodHandlers: [dummyPaymentHandler] },
    logger: new DefaultLogger({ level: LogLevel.Warn }),
    plugins: [
      MustitPlugin.init({
        url: setting("CRAWLER_API_URL"),
        apiKey: setting("CRAWLER_API_KEY"),
        // The simulated marketplace's pictures are on no real host.
        pictureSource: (address) => new URL(setting("SHOP_PICTURES_URL") + address.pathname),
      }),
    ],
  });
  await setUpKoreanShop(app);
  console.log("ready");
}

main().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
