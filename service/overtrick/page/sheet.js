// The score sheet and its chart. `hands` are as in the API's scores, and `sides` are names.

import { h, svg, table } from "./dom.js";
import { signed } from "./words.js";

export const standings = (sides, totals, bags) =>
  h("ul", { class: "standings" }, sides.map((name, side) =>
    h("li", { class: `side-${side}` },
      h("span", { title: name }, name), h("strong", {}, totals[side]), h("small", {}, `bags: ${bags[side]}`))));

export function scoreSheet(hands, sides) {
  if (!hands.length) return h("p", { class: "muted" }, "No hand has been scored yet.");
  const cell = (side) => [
    h("ul", { class: "lines" }, side.lines.map((line) =>
      h("li", {}, h("span", {}, line.text), h("b", {}, signed(line.points))))),
    h("p", { class: "total" }, h("span", {}, `Total (bags: ${side.bags})`), h("b", {}, side.total)),
  ];
  return table(["Hand", ...sides], hands.map((hand) => [hand.hand, ...hand.sides.map(cell)]));
}

export function charts(hands, sides) {
  if (!hands.length) return null;
  const totals = sides.map((_, side) => {
    const { total, points } = hands[0].sides[side];
    return [total - points, ...hands.map((hand) => hand.sides[side].total)];
  });
  const bags = sides.map((_, side) => [null, ...hands.map((hand) => hand.sides[side].bags)]);
  const key = sides.map((name, side) =>
    h("li", {}, svg("svg", { viewBox: "0 0 30 8", "aria-hidden": "true" },
      svg("path", { class: `series side-${side}`, d: "M0 4H30" })), h("span", {}, name)));
  const first = hands[0].hand - 1;
  return h("div", {}, chart("Totals", totals, sides, first, 130), chart("Bags", bags, sides, first, 80), h("ul", { class: "key" }, key));
}

function chart(name, series, sides, firstHand, height) {
  const values = series.flat().filter((value) => value !== null);
  const low = Math.min(0, ...values);
  const high = Math.max(1, ...values);
  const last = series[0].length - 1;
  const x = (index) => 40 + (index / last) * 290;
  const y = (value) => height - 20 - ((value - low) / (high - low)) * (height - 30);
  const label = `${name} by hand. ${series.map((row, side) => `${sides[side]}: ${row.slice(1).join(", ")}`).join(". ")}`;
  const marks = [low, high, ...(y(low) - y(0) > 12 && y(0) - y(high) > 12 ? [0] : [])];
  const lines = series.map((row, side) => {
    const points = row.flatMap((value, index) => (value === null ? [] : [[x(index), y(value)]]));
    return svg("g", { class: `side-${side}` },
      svg("polyline", { class: "series", points: points.join(" ") }),
      last <= 30 && points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5 })));
  });
  return h("figure", {}, h("figcaption", {}, `${name} after each hand`),
    svg("svg", { class: "chart", viewBox: `0 0 340 ${height}`, role: "img", "aria-label": label },
      marks.map((value) => [
        svg("path", { class: "grid", d: `M40 ${y(value)}H330` }),
        svg("text", { x: 34, y: y(value) + 3, "text-anchor": "end" }, value),
      ]),
      series[0].map((_, index) => index > 0 && index % Math.ceil(last / 12) === 0 &&
        svg("text", { x: x(index), y: height - 4, "text-anchor": "middle" }, firstHand + index)),
      lines));
}
