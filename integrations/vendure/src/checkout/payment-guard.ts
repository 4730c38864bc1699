import { CallHandler, ExecutionContext, Injectable, NestInterceptor } from "@nestjs/common";
import {
  ACTIVE_ORDER_INPUT_FIELD_NAME,
  ActiveOrderService,
  internal_getRequestContext,
  OrderService,
  parseContext,
} from "@vendure/core";
import { PaymentFailedError } from "@vendure/core/dist/common/error/generated-graphql-shop-errors";
import { Observable, of } from "rxjs";

import { Checkout } from "./checkout";
import { inWords } from "./refusals";

type Arguments = Partial<Record<typeof ACTIVE_ORDER_INPUT_FIELD_NAME, Record<string, unknown>>>;

/**
 * An order can wait for its payment long after its hold has lapsed, and Vendure would take the money. It has no hook
 * before that, so this stands in front of the Shop API's `addPaymentToOrder`.
 */
@Injectable()
export class PaymentGuard implements NestInterceptor {
  constructor(
    private readonly activeOrders: ActiveOrderService,
    private readonly orders: OrderService,
    private readonly checkout: Checkout,
  ) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const { req, info } = parseContext(context);
    if (info?.fieldName !== "addPaymentToOrder") return next.handle();

    const ctx = internal_getRequestContext(req, context);
    const input = context.getArgByIndex<Arguments>(1)[ACTIVE_ORDER_INPUT_FIELD_NAME];
    const active = await this.activeOrders.getActiveOrder(ctx, input);
    const order = active?.state === "ArrangingPayment" && (await this.orders.findOne(ctx, active.id));
    const refusal = order && (await this.checkout.reserve(ctx, order));
    if (!refusal) return next.handle();
    return of(new PaymentFailedError({ paymentErrorMessage: inWords(refusal, ctx.languageCode) }));
  }
}
