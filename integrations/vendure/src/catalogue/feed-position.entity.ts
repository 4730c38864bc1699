import { DeepPartial, VendureEntity } from "@vendure/core";
import { Column, Entity } from "typeorm";

/** How far the shop has read. It is saved with what was read, so a kill loses nothing. */
@Entity("mustit_feed_position")
export class FeedPosition extends VendureEntity {
  constructor(input?: DeepPartial<FeedPosition>) {
    super(input);
  }

  @Column({ unique: true })
  reader!: string;

  /** Rises with each page. Of several servers that have read the same page, only one can save it. */
  @Column({ default: 0 })
  step!: number;

  /** Null at first, and after the crawler has refused it. */
  @Column({ type: "text", nullable: true })
  feedCursor!: string | null;

  /** While the catalogue is being copied, the step at which that began. */
  @Column({ type: "int", nullable: true })
  copy!: number | null;

  @Column({ type: "text", nullable: true })
  catalogueCursor!: string | null;
}
