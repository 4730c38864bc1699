import { ConfigService, Injector, OrderProcess, OrderState, OrderTransitionData } from "@vendure/core";

import { Checkout } from "./checkout";
import { OrderReporter } from "./order-reporter";
import { inWords } from "./refusals";

const PAID_STATES: OrderState[] = ["PaymentAuthorized", "PaymentSettled"];

/** Keeps an order's reservation in step with the order. */
export class ReservingOrderProcess implements OrderProcess<never> {
  private config!: ConfigService;
  private checkout!: Checkout;
  private reporter!: OrderReporter;

  init(injector: Injector): void {
    this.config = injector.get(ConfigService);
    this.checkout = injector.get(Checkout);
    this.reporter = injector.get(OrderReporter);
  }

  async onTransitionStart(
    from: OrderState,
    to: OrderState,
    { ctx, order }: OrderTransitionData,
  ): Promise<string | void> {
    const refusal = to === "ArrangingPayment" && (await this.checkout.reserve(ctx, order));
    if (refusal) return inWords(refusal, ctx.languageCode);

    if (await this.config.orderOptions.stockAllocationStrategy.shouldAllocateStock(ctx, from, to, order)) {
      await this.checkout.addUnitsToAllocate(ctx, order);
    }
  }

  async onTransitionEnd(_from: OrderState, to: OrderState, { ctx, order }: OrderTransitionData): Promise<void> {
    if (PAID_STATES.includes(to)) {
      await this.reporter.remember(ctx, order, "pay");
    } else if (to === "Cancelled") {
      await this.reporter.remember(ctx, order, "cancel");
    }
  }
}
