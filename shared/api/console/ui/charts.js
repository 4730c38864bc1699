// Two SVG charts. Coordinates are percentages, so a chart fills any width while its text keeps its size.

import { h, svg } from "../lib/dom.js";
import { compact, dateTime, krw, number, pluralise, timeOfDay } from "../lib/format.js";

/** @import { Child, Status } from "../types.js" */
/** @import { PricePoint } from "../lib/history.js" */

/** @param {number} share */
const percent = (share) => `${(share * 100).toFixed(2)}%`;

/**
 * Round tick values that cover `low` to `high`, and a function from a value to its y position.
 * @param {number} low @param {number} high
 */
function scale(low, high) {
  const rough = Math.max((high - low) / 4, 1);
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= rough) ?? 10);
  const bottom = Math.floor(low / step) * step;
  const steps = Math.max(Math.ceil((high - bottom) / step), 1);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => bottom + index * step),
    /** @param {number} value */
    y: (value) => 1 - (value - bottom) / (steps * step),
  };
}

/** @param {string} kind @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
function line(kind, x1, y1, x2, y2) {
  return svg("line", { class: kind, x1: percent(x1), y1: percent(y1), x2: percent(x2), y2: percent(y2) });
}

/** @param {ReturnType<typeof scale>} scale @param {(value: number) => string} label */
function grid({ ticks, y }, label) {
  return ticks.map((tick) => [
    line("grid", 0, y(tick), 1, y(tick)),
    svg("text", { x: -8, y: percent(y(tick)), dy: 4, "text-anchor": "end" }, label(tick)),
  ]);
}

/** @param {number} x @param {string} text */
function axisLabel(x, text, anchor = "middle") {
  return svg("text", { x: percent(x), y: "100%", dy: 20, "text-anchor": anchor }, text);
}

/** @param {string} kind @param {string} summary @param {Child[]} marks */
function chart(kind, summary, ...marks) {
  return h("div", { class: `chart ${kind}` }, svg("svg", { role: "img", "aria-label": summary }, marks));
}

/** @param {Status["budget"]} budget */
export function budgetChart({ hours, perHour }) {
  const peak = Math.max(...hours.map((hour) => hour.requests));
  const heights = scale(0, Math.max(peak, perHour, 4));
  const slot = 1 / hours.length;
  const bars = hours.map(({ start, requests }, index) => {
    // An hour with any request at all stays visible.
    const height = requests ? Math.max(1 - heights.y(requests), 0.01) : 0;
    const place = { x: percent((index + 0.14) * slot), width: percent(slot * 0.72) };
    const title = svg("title", {}, `${dateTime(start)}: ${pluralise(requests, "request")}`);
    return [
      svg("rect", { class: "bar", ...place, y: percent(1 - height), height: percent(height), rx: 2 }, title),
      index % 4 === 2 && axisLabel((index + 0.5) * slot, timeOfDay(start)),
    ];
  });
  const level = heights.y(perHour);
  const against = perHour ? `, against a budget of ${number(perHour)}` : ". No agent is in service";
  return chart(
    "requests",
    `Requests in each of the last 24 hours: at most ${number(peak)}${against}`,
    grid(heights, compact),
    bars,
    perHour > 0 && line("limit", 0, level, 1, level),
    svg(
      "text",
      { class: "limit", x: "100%", y: percent(perHour ? level : 0), dy: -7, "text-anchor": "end" },
      perHour ? `Budget: ${number(perHour)} an hour` : "No agent is in service",
    ),
  );
}

/**
 * A step chart, since a price applies until the next change. It has a gap wherever the product was removed.
 * @param {PricePoint[]} points Oldest first. The first has a price.
 * @param {number} until When the last price was last seen.
 */
export function priceChart(points, until) {
  const prices = points.flatMap((point) => point.price ?? []);
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const margin = (high - low || high) / 10;
  const heights = scale(Math.max(low - margin, 0), high + margin);
  const start = points[0]?.time ?? until;
  const end = Math.max(until, points.at(-1)?.time ?? until, start + 1);
  /** @param {number} time */
  const x = (time) => (time - start) / (end - start);
  const steps = points.map(({ time, price }, index) => {
    const next = points[index + 1];
    const [left, right] = [x(time), x(next?.time ?? end)];
    if (price === null) {
      const title = `Removed ${dateTime(time)}${next ? `, returned ${dateTime(next.time)}` : ""}`;
      // A short absence stays visible.
      const place = { x: percent(left), width: percent(Math.max(right - left, 0.004)), height: "100%" };
      return [
        svg("rect", { class: "gap", ...place }, svg("title", {}, title)),
        right - left > 0.2 &&
          svg("text", { x: percent((left + right) / 2), y: -6, "text-anchor": "middle" }, "Removed"),
      ];
    }
    const y = heights.y(price);
    return [line("price", left, y, right, y), next?.price && line("price", right, y, right, heights.y(next.price))];
  });
  const dots = points.map(
    ({ time, price }) =>
      price !== null &&
      svg(
        "circle",
        { cx: percent(x(time)), cy: percent(heights.y(price)), r: 4 },
        svg("title", {}, `${dateTime(time)}: ${krw(price)}`),
      ),
  );
  const gaps = points.length - prices.length;
  const summary = `Price history: lowest ${krw(low)}, highest ${krw(high)}, latest ${krw(prices.at(-1) ?? null)}`;
  return chart(
    "prices",
    gaps ? `${summary}; removed ${pluralise(gaps, "time")}` : summary,
    grid(heights, krw),
    steps,
    dots,
    axisLabel(0, dateTime(start), "start"),
    axisLabel(1, dateTime(end), "end"),
  );
}
