import * as Plot from "@observablehq/plot";
import { useCallback } from "react";
import type { Series } from "./figures";

const ROW = 24;
const CHARACTER = 6.6;
const COLOURS = [
  "var(--answer)",
  "var(--seed)",
  "var(--warning-line)",
  "var(--neighbour)",
  "var(--danger)",
  "var(--explored)",
  "#3aa0d8",
  "#8a9a1f",
];

const figureText = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 7 });

function bars({ points }: Series, width: number): Plot.PlotOptions {
  const room = (texts: string[]) => Math.max(0, ...texts.map(({ length }) => length)) * CHARACTER + 10;
  const marginLeft = Math.min(room(points.map(({ label }) => label)), width * 0.42);
  return {
    height: points.length * ROW + 4,
    margin: 2,
    marginLeft,
    marginRight: room(points.map(({ value }) => figureText(value))),
    x: { axis: null },
    y: { domain: points.map(({ label }) => label), label: null, padding: 0.25 },
    marks: [
      Plot.axisY({ tickSize: 0, textOverflow: "ellipsis", lineWidth: (marginLeft - 10) / 12 }),
      Plot.barX(points, { x: "value", y: "label", fill: "var(--answer)", rx: 2 }),
      Plot.text(points, {
        x: ({ value }) => Math.max(value, 0),
        y: "label",
        text: ({ value }) => figureText(value),
        textAnchor: "start",
        dx: 5,
      }),
      Plot.ruleX([0], { stroke: "var(--line-strong)" }),
    ],
  };
}

function lines({ points }: Series, width: number): Plot.PlotOptions {
  const dated = points
    .map((point) => ({ ...point, date: new Date(point.label.replace(/[T ](.+)/, "T$1Z")) }))
    .sort((a, b) => +a.date - +b.date);
  const several = points.some(({ line }) => line);
  const colour = several ? "line" : "var(--answer)";
  const title = ({ label, line, value }: Series["points"][number]) =>
    `${line} ${label}: ${figureText(value)}`.trim();
  const dates = [...new Map(dated.map(({ label, date }) => [label, date])).values()];
  const most = Math.max(2, Math.floor(width / 80));
  const labelOf = (date: Date) => dated.find((point) => +point.date === +date)?.label;
  return {
    height: 210,
    marginLeft: 46,
    marginRight: 34,
    // Between a few years there must be no ticks for months.
    x: {
      type: "utc",
      label: null,
      inset: 8,
      ...(dates.length <= most ? { ticks: dates, tickFormat: labelOf } : { ticks: most }),
    },
    y: {
      zero: true,
      grid: true,
      nice: true,
      label: null,
      ticks: 5,
      tickFormat: (value: number) => value.toLocaleString("en", { notation: "compact" }),
    },
    color: several ? { legend: true, range: COLOURS } : undefined,
    marks: [
      Plot.line(dated, { x: "date", y: "value", stroke: colour, strokeWidth: 2 }),
      Plot.dot(dated, { x: "date", y: "value", fill: colour, r: dates.length > 60 ? 1 : 3, title }),
    ],
  };
}

export default function Chart({ series }: { series: Series }) {
  const draw = useCallback(
    (element: HTMLDivElement) => {
      let drawn = 0;
      const observer = new ResizeObserver(() => {
        const width = element.clientWidth;
        if (!width || width === drawn) return;
        drawn = width;
        const style = { fontFamily: "inherit", fontSize: "12px", background: "none" };
        const plot = Plot.plot({ width, style, ...(series.overTime ? lines : bars)(series, width) });
        requestAnimationFrame(() => element.replaceChildren(plot));
      });
      observer.observe(element);
      return () => observer.disconnect();
    },
    [series],
  );
  const caption = `${series.figure} by ${series.by}`;
  return (
    <figure className="chart" data-kind={series.overTime ? "line" : "bars"} aria-label={caption}>
      <figcaption dir="auto">{caption}</figcaption>
      <div ref={draw} aria-hidden />
    </figure>
  );
}
