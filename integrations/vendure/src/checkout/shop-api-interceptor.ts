import { CallHandler, ExecutionContext, Injectable, NestInterceptor } from "@nestjs/common";
import {
  ACTIVE_ORDER_INPUT_FIELD_NAME,
  ActiveOrderService,
  internal_getRequestContext,
  Order,
  OrderService,
  parseContext,
  RequestContext,
} from "@vendure/core";
import { PaymentFailedError } from "@vendure/core/dist/common/error/generated-graphql-shop-errors";
import { concatMap, Observable, of } from "rxjs";

import { Checkout } from "./checkout";
import { inWords } from "./refusals";

type Arguments = Partial<Record<typeof ACTIVE_ORDER_INPUT_FIELD_NAME, Record<string, unknown>>>;

/** Acts at two moments for which Vendure has no hook: before it takes money, and between a commit and its reply. */
@Injectable()
export class ShopApiInterceptor implements NestInterceptor {
  constructor(
    private readonly activeOrders: ActiveOrderService,
    private readonly orders: OrderService,
    private readonly checkout: Checkout,
  ) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const { req, info } = parseContext(context);
    const field = info?.fieldName;
    if (field !== "addPaymentToOrder" && field !== "transitionOrderToState") return next.handle();

    const ctx = internal_getRequestContext(req, context);
    const order = await this.orderAwaitingPayment(ctx, context.getArgByIndex<Arguments>(1));
    if (!order) return next.handle();
    return field === "addPaymentToOrder" ? this.payIfHeld(ctx, order, next) : this.releaseIfBack(ctx, order, next);
  }

  private async orderAwaitingPayment(ctx: RequestContext, given: Arguments): Promise<Order | undefined> {
    if (ctx.apiType !== "shop") return undefined;
    const active = await this.activeOrders.getActiveOrder(ctx, given[ACTIVE_ORDER_INPUT_FIELD_NAME]);
    return active?.state === "ArrangingPayment" ? this.orders.findOne(ctx, active.id) : undefined;
  }

  /** An order can wait for its payment long after its hold has lapsed. */
  private async payIfHeld(ctx: RequestContext, order: Order, next: CallHandler): Promise<Observable<unknown>> {
    const refusal = await this.checkout.reserve(ctx, order);
    if (!refusal) return next.handle();
    return of(new PaymentFailedError({ paymentErrorMessage: inWords(refusal, ctx.languageCode) }));
  }

  private releaseIfBack(ctx: RequestContext, order: Order, next: CallHandler): Observable<unknown> {
    return next.handle().pipe(
      concatMap(async (transaction: unknown) => {
        const result = await transaction;
        if (result instanceof Order && result.state === "AddingItems") await this.checkout.release(ctx, order);
        return result;
      }),
    );
  }
}
