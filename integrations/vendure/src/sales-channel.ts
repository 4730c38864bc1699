import { Inject, Injectable } from "@nestjs/common";
import { ConfigService, CurrencyCode, RequestContext, RequestContextService } from "@vendure/core";

import { SETTINGS, Settings } from "./options";

const MAX_INT = 2 ** 31 - 1;

/** The channel that sells the offers, and how it counts money. */
@Injectable()
export class SalesChannel {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly contexts: RequestContextService,
    private readonly config: ConfigService,
  ) {}

  /** A new one each time, since a context remembers the stock that it has read. */
  async context(): Promise<RequestContext> {
    const ctx = await this.contexts.create({ apiType: "admin", channelOrToken: this.settings.channelToken });
    if (ctx.channel.defaultCurrencyCode !== CurrencyCode.KRW || !ctx.channel.pricesIncludeTax) {
      throw new Error(`the channel ${ctx.channel.code} must have KRW as its currency, and prices that include tax`);
    }
    return ctx;
  }

  /** Null if it is too large for the shop's price column. */
  amountOf(won: number): number | null {
    const amount = won * this.unitsPerWon;
    return this.config.entityOptions.moneyStrategy.moneyColumnOptions.type === "int" && amount > MAX_INT
      ? null
      : amount;
  }

  wonOf(amount: number): number {
    return Math.floor(amount / this.unitsPerWon);
  }

  /** Vendure counts hundredths by default, even of a currency that has none. */
  private get unitsPerWon(): number {
    return 10 ** (this.config.entityOptions.moneyStrategy.precision ?? 2);
  }
}
