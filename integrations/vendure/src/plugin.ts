import { APP_INTERCEPTOR } from "@nestjs/core";
import { PluginCommonModule, Type, VendurePlugin } from "@vendure/core";

import { Background } from "./background";
import { Brands } from "./catalogue/brands";
import { FeedFollower } from "./catalogue/feed-follower";
import { FeedPosition } from "./catalogue/feed-position.entity";
import { Listing } from "./catalogue/listing.entity";
import { Listings } from "./catalogue/listings";
import { Pictures } from "./catalogue/pictures";
import { ProductWriter } from "./catalogue/product-writer";
import { StaffWatch } from "./catalogue/staff-watch";
import { VariantWriter } from "./catalogue/variant-writer";
import { Checkout } from "./checkout/checkout";
import { OrderReport } from "./checkout/order-report.entity";
import { OrderReporter } from "./checkout/order-reporter";
import { ReservingOrderProcess } from "./checkout/order-process";
import { ShopApiInterceptor } from "./checkout/shop-api-interceptor";
import { CrawlerClient } from "./crawler/client";
import { MustitOptions, SETTINGS, Settings, settingsOf } from "./options";
import { SalesChannel } from "./sales-channel";

/** Sells the offers of a MUSTIT seller crawler, and reserves them at checkout. */
@VendurePlugin({
  compatibility: "^3.8.2",
  imports: [PluginCommonModule],
  entities: [FeedPosition, Listing, OrderReport],
  providers: [
    { provide: SETTINGS, useFactory: () => MustitPlugin.settings },
    { provide: APP_INTERCEPTOR, useClass: ShopApiInterceptor },
    Background,
    Brands,
    Checkout,
    CrawlerClient,
    FeedFollower,
    Listings,
    OrderReporter,
    Pictures,
    ProductWriter,
    SalesChannel,
    StaffWatch,
    VariantWriter,
  ],
  configuration: (config) => {
    // Last, so that nothing is reserved for an order that the shop's own checks refuse.
    config.orderOptions.process = [...config.orderOptions.process, new ReservingOrderProcess()];
    return config;
  },
})
export class MustitPlugin {
  private static settings: Settings;

  static init(options: MustitOptions): Type<MustitPlugin> {
    this.settings = settingsOf(options);
    return this;
  }
}
