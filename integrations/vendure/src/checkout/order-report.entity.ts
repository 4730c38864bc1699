import { DeepPartial, EntityId, ID, VendureEntity } from "@vendure/core";
import { Column, Entity } from "typeorm";

/** A payment or cancellation that the crawler has yet to hear of. It is saved with the order, and deleted once sent. */
@Entity("mustit_order_report")
export class OrderReport extends VendureEntity {
  constructor(input?: DeepPartial<OrderReport>) {
    super(input);
  }

  @EntityId()
  orderId!: ID;

  @Column()
  reservationId!: string;

  @Column("varchar")
  action!: "pay" | "cancel";
}
