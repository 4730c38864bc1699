import { Inject, Injectable } from "@nestjs/common";
import { LanguageCode, Logger, Order, OrderService, RequestContext, TransactionalConnection } from "@vendure/core";

import { CrawlerClient, hasStatus } from "../crawler/client";
import { LOG_CONTEXT, SETTINGS, Settings } from "../options";
import { SalesChannel } from "../sales-channel";
import { reservationIdOf } from "./basket";
import { Checkout } from "./checkout";
import { OrderReport } from "./order-report.entity";

const NOT_RESERVED = {
  en: "This order is paid, but its MUSTIT items could not be reserved, so the purchase list lacks them. Check them by hand.",
  ko: "결제된 주문이지만 머스트잇 상품을 예약하지 못해 구매 목록에 없습니다. 직접 확인해 주세요.",
};

/** Tells the crawler of payments and cancellations, in order, however long it is away. */
@Injectable()
export class OrderReporter {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly connection: TransactionalConnection,
    private readonly orders: OrderService,
    private readonly crawler: CrawlerClient,
    private readonly channel: SalesChannel,
    private readonly checkout: Checkout,
  ) {}

  async remember(ctx: RequestContext, order: Order, action: OrderReport["action"]): Promise<void> {
    if ((await this.checkout.listingsOf(ctx, order)).length === 0) return;
    const report = { orderId: order.id, reservationId: reservationIdOf(order, this.settings.name), action };
    await this.connection.getRepository(ctx, OrderReport).save(new OrderReport(report));
  }

  /** Says whether there was one to send. */
  async sendNext(): Promise<boolean> {
    const table = this.connection.getRepository(undefined, OrderReport);
    const [report] = await table.find({ order: { createdAt: "ASC", id: "ASC" }, take: 1 });
    if (!report) return false;
    // A cancellation that is refused has nothing to give back: it was never reserved, or staff have bought it.
    if (!(await this.send(report)) && report.action === "pay") await this.reserveAfterPayment(report);
    await table.delete(report.id);
    return true;
  }

  /** Says whether the crawler has a reservation that it applies to. */
  private async send({ reservationId, action }: OrderReport): Promise<boolean> {
    try {
      await this.crawler.report(reservationId, action);
      return true;
    } catch (error) {
      if (hasStatus(error, 404, 409)) return false;
      throw error;
    }
  }

  /** Staff cancelled its hold, or the crawler was restored from a backup that lacks it. */
  private async reserveAfterPayment(report: OrderReport): Promise<void> {
    const ctx = await this.channel.context();
    const order = await this.orders.findOne(ctx, report.orderId);
    if (!order || order.state === "Cancelled") return;
    if ((await this.checkout.reserve(ctx, order)) === null && (await this.send(report))) return;

    Logger.error(`Order ${order.code}: ${NOT_RESERVED.en}`, LOG_CONTEXT);
    const note = ctx.languageCode === LanguageCode.ko ? NOT_RESERVED.ko : NOT_RESERVED.en;
    await this.orders.addNoteToOrder(ctx, { id: order.id, note, isPublic: false });
  }
}
