/** What the cells of an answer's table hold, and which chart fits them. */

import type { Answer } from "../api/types";

export type Table = Pick<Answer, "columns" | "rows" | "units">;

const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/;
const YEAR = /^(1[5-9]|20)\d\d$/;
const DATE = /^\d{4}-(0[1-9]|1[0-2])(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?$/;
const MOST_BARS = 30;
const MOST_LINES = 8;
const MOST_CHARTS = 3;

function holds({ rows }: Table, column: number, form: RegExp): boolean {
  const cells = rows.flatMap((row) => row[column] ?? []);
  return cells.length > 0 && cells.every((cell) => form.test(cell));
}

export function isNumeric(table: Table, column: number): boolean {
  return holds(table, column, NUMBER);
}

export function headingOf({ columns, units }: Table, column: number): string {
  const [name = "", unit] = [columns[column], units[column]];
  return unit && !name.replace(/[)\]]$/, "").endsWith(unit) ? `${name} (${unit})` : name;
}

export interface Series {
  /** The figure's name with its unit. */
  figure: string;
  /** What it is given for. */
  by: string;
  overTime: boolean;
  /** Over time, `label` is a date, and `line` tells several lines apart. */
  points: { label: string; line: string; value: number }[];
}

/** One for each figure, if the other columns tell the rows apart. */
export function seriesOf(table: Table): Series[] {
  const { columns, rows, units } = table;
  const all = columns.map((_, at) => at);
  const isYear = (at: number) => !units[at] && holds(table, at, YEAR);
  // Figures can look like years. After a column of dates, they are none.
  const firstTime = all.find((at) => holds(table, at, DATE) || isYear(at));
  const isTime = (at: number) => at === firstTime;
  const isKey = (at: number) => /(^|[ _])id$/i.test(columns[at] ?? "");
  let figures = all.filter((at) => isNumeric(table, at) && !isTime(at) && !isKey(at));
  if (figures.length === all.length) figures = figures.slice(1);
  const labels = all.filter((at) => !figures.includes(at));
  const named = (row: Table["rows"][number], places: number[]) =>
    places.map((at) => row[at] ?? "–").join(" · ");
  const distinct = (places: number[]) => new Set(rows.map((row) => named(row, places))).size;
  if (rows.length < 2 || labels.length > 2 || distinct(labels) < rows.length) return [];

  const time = labels.find(isTime);
  const others = labels.filter((at) => at !== time);
  // Things that each have a date of their own make no line.
  const overTime = time !== undefined && distinct(others) <= Math.min(MOST_LINES, rows.length / 2);
  if (!overTime && rows.length > MOST_BARS) return [];
  const [across, lines] = overTime ? [[time], others] : [labels, []];
  return figures.slice(0, MOST_CHARTS).map((figure) => ({
    figure: headingOf(table, figure),
    by: across.map((at) => columns[at]).join(" and "),
    overTime,
    points: rows
      .filter((row) => row[figure] != null && (!overTime || row[time] != null))
      .map((row) => ({ label: named(row, across), line: named(row, lines), value: Number(row[figure]) })),
  }));
}
