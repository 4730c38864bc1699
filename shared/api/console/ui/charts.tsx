// Two SVG charts. Coordinates are percentages, so a chart fills any width while its text keeps its size.

import type { PricePoint } from "../api/history";
import type { Status } from "../api/types";
import { compact, dateTime, timeOfDay, won } from "../language/format";
import { t } from "../language/language";
import type { WithChildren } from "./layout";

const share = (value: number) => `${(value * 100).toFixed(2)}%`;

/** Round tick values that cover `low` to `high`, and a function from a value to its y position. */
function scale(low: number, high: number) {
  const rough = Math.max((high - low) / 4, 1);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const bottom = Math.floor(low / step) * step;
  const steps = Math.max(Math.ceil((high - bottom) / step), 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => bottom + index * step),
    y: (value: number) => 1 - (value - bottom) / (steps * step),
  };
}

function Line({ kind, from, to }: { kind: string; from: [number, number]; to: [number, number] }) {
  return <line class={kind} x1={share(from[0])} y1={share(from[1])} x2={share(to[0])} y2={share(to[1])} />;
}

function AxisLabel({
  x,
  anchor = "middle",
  children,
}: { x: number; anchor?: "start" | "middle" | "end" } & WithChildren) {
  return (
    <text x={share(x)} y="100%" dy={20} text-anchor={anchor}>
      {children}
    </text>
  );
}

interface ChartProps extends WithChildren {
  kind: string;
  summary: string;
  heights: ReturnType<typeof scale>;
  tickLabel: (value: number) => string;
}

function Chart({ kind, summary, heights: { ticks, y }, tickLabel, children }: ChartProps) {
  return (
    <div class={`chart ${kind}`}>
      <svg role="img" aria-label={summary}>
        {ticks.map((tick) => (
          <>
            <Line kind="grid" from={[0, y(tick)]} to={[1, y(tick)]} />
            <text x={-8} y={share(y(tick))} dy={4} text-anchor="end">
              {tickLabel(tick)}
            </text>
          </>
        ))}
        {children}
      </svg>
    </div>
  );
}

export function BudgetChart({ budget: { hours, perHour } }: { budget: Status["budget"] }) {
  const peak = Math.max(0, ...hours.map((hour) => hour.requests));
  const heights = scale(0, Math.max(peak, perHour, 4));
  const [slot, level] = [1 / hours.length, heights.y(perHour)];
  const limit = perHour ? t("charts.budgetCountHour", { count: perHour }) : t("common.noAgentIn");
  const summary = t("charts.requestsInEach", { peak, limit });
  return (
    <Chart kind="requests" summary={summary} heights={heights} tickLabel={compact}>
      {hours.map(({ start, requests }, index) => {
        // An hour with any request at all stays visible.
        const height = requests ? Math.max(1 - heights.y(requests), 0.01) : 0;
        return (
          <>
            <rect
              class="bar"
              x={share((index + 0.14) * slot)}
              width={share(slot * 0.72)}
              y={share(1 - height)}
              height={share(height)}
              rx={2}
            >
              <title>{t("charts.timeRequest", { time: dateTime(start), count: requests })}</title>
            </rect>
            {index % 4 === 2 && <AxisLabel x={(index + 0.5) * slot}>{timeOfDay(start)}</AxisLabel>}
          </>
        );
      })}
      {perHour > 0 && <Line kind="limit" from={[0, level]} to={[1, level]} />}
      <text class="limit" x="100%" y={share(perHour ? level : 0)} dy={-7} text-anchor="end">
        {limit}
      </text>
    </Chart>
  );
}

function Gap({ since, left, right }: { since: number; left: number; right: number }) {
  // A short absence stays visible.
  return (
    <>
      <rect class="gap" x={share(left)} width={share(Math.max(right - left, 0.004))} height="100%">
        <title>{t("charts.removedTime", { time: dateTime(since) })}</title>
      </rect>
      {right - left > 0.2 && (
        <text x={share((left + right) / 2)} y={-6} text-anchor="middle">
          {t("common.removed")}
        </text>
      )}
    </>
  );
}

/** A step chart, since a price applies until the next change. `until` is when the last price was last seen. */
export function PriceChart({ points, until }: { points: PricePoint[]; until: number }) {
  const prices = points.flatMap((point) => point.price ?? []);
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const margin = (high - low || high) / 10;
  const heights = scale(Math.max(low - margin, 0), high + margin);
  const start = points[0]?.time ?? until;
  const end = Math.max(until, points.at(-1)?.time ?? until, start + 1);
  const x = (time: number) => (time - start) / (end - start);
  const range = t("charts.priceHistoryLowest", { low: won(low), high: won(high), latest: won(prices.at(-1)) });
  const gaps = points.length - prices.length;
  const summary = gaps ? t("charts.rangeRemovedTime", { range, gaps }) : range;
  return (
    <Chart kind="prices" summary={summary} heights={heights} tickLabel={won}>
      {points.map(({ time, price }, index) => {
        const next = points[index + 1];
        const [left, right] = [x(time), x(next?.time ?? end)];
        if (price === null) return <Gap since={time} left={left} right={right} />;
        const y = heights.y(price);
        return (
          <>
            <Line kind="price" from={[left, y]} to={[right, y]} />
            {next?.price && <Line kind="price" from={[right, y]} to={[right, heights.y(next.price)]} />}
            <circle cx={share(left)} cy={share(y)} r={4}>
              <title>{`${dateTime(time)}: ${won(price)}`}</title>
            </circle>
          </>
        );
      })}
      <AxisLabel x={0} anchor="start">
        {dateTime(start)}
      </AxisLabel>
      <AxisLabel x={1} anchor="end">
        {dateTime(end)}
      </AxisLabel>
    </Chart>
  );
}
