// The boxes that pages are laid out in.

import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { NONE } from "../language/format";
import { t } from "../language/language";
import { STATUS_NAMES, nameIn } from "../language/names";
import { disarmed, shortened } from "../text/marks";
import { Clamped } from "./text";

export type Tone = "plain" | "info" | "good" | "warn" | "bad";

export interface WithChildren {
  children?: ComponentChildren;
}

interface HeadingProps extends WithChildren {
  title: string;
  detail?: ComponentChildren;
  /** The title is a seller's text. */
  isForeign?: boolean;
}

export function useTitle(title: string) {
  useLayoutEffect(() => {
    document.title = `${disarmed(shortened(title, 80))} · ${t("common.mustitCrawler")}`;
  }, [title]);
}

/** Its children are the page's actions. */
export function Heading({ title, detail, isForeign, children }: HeadingProps) {
  useTitle(title);
  return (
    <header class="heading">
      <div>
        <h1>{isForeign ? <Clamped text={title} /> : title}</h1>
        {detail && <p class="detail">{detail}</p>}
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}

interface CardProps extends WithChildren {
  title?: string;
  detail?: ComponentChildren;
  actions?: ComponentChildren;
  tone?: Tone;
}

export function Card({ title, detail, actions, tone = "plain", children }: CardProps) {
  return (
    <section class={`card ${tone}`} aria-label={title}>
      {title && (
        <header>
          <div>
            <h2>{title}</h2>
            {detail && <p class="detail">{detail}</p>}
          </div>
          {actions && <div class="actions">{actions}</div>}
        </header>
      )}
      {children}
    </section>
  );
}

/** Its children are advice. */
export function Empty({ title, children }: { title: string } & WithChildren) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

interface NoticeProps extends WithChildren {
  tone: Tone;
  title: string;
  detail?: ComponentChildren;
}

/** Its children are actions. */
export function Notice({ tone, title, detail, children }: NoticeProps) {
  return (
    <div class={`notice ${tone}`}>
      <p>
        <strong>{title}</strong> {detail}
      </p>
      <div class="actions">{children}</div>
    </div>
  );
}

export const Figures = ({ children }: WithChildren) => <dl class="figures">{children}</dl>;

interface FigureProps extends WithChildren {
  label: string;
  value: ComponentChildren;
  /** What the value is a part of. */
  of?: number;
}

export function Figure({ label, value, of, children }: FigureProps) {
  return (
    <div>
      <dt>{label}</dt>
      <dd class="value">
        {value}
        {of !== undefined && <small> {t("common.total", { total: of })}</small>}
      </dd>
      <dd class="detail">{children}</dd>
    </div>
  );
}

export const Facts = ({ children }: WithChildren) => <dl class="facts">{children}</dl>;

export function Fact({ label, children }: { label: string } & WithChildren) {
  return (
    <>
      <dt>{label}</dt>
      <dd>{children ?? NONE}</dd>
    </>
  );
}

export function TwoLines({ children, second }: { second?: ComponentChildren } & WithChildren) {
  return (
    <>
      <div>{children}</div>
      {second && <div class="detail">{second}</div>}
    </>
  );
}

export const Badge = ({ tone, children }: { tone: Tone } & WithChildren) => (
  <span class={`badge ${tone}`}>{children}</span>
);

const STATUS_TONES: Record<string, Tone> = {
  ACTIVE: "good",
  COMPLETED: "good",
  PURCHASED: "good",
  STARTED: "info",
  IN_PROGRESS: "info",
  SENDING: "info",
  HELD: "info",
  PAID: "warn",
  WAITING: "warn",
  SUSPENDED: "warn",
  BLOCKED: "bad",
  FAILED: "bad",
};

export function StatusBadge({ status }: { status: string }) {
  return <Badge tone={STATUS_TONES[status] ?? "plain"}>{nameIn(STATUS_NAMES, status)}</Badge>;
}

export function Bar({ label, value, max, tone = "info" }: { label: string; value: number; max: number; tone?: Tone }) {
  return <progress class={tone} value={value} max={Math.max(max, 1)} aria-label={label} />;
}
