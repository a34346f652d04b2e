import { ArrowDown, ArrowUp, ChevronsUpDown, Download } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { route } from "../api/client";
import type { Answer } from "../api/types";
import { Fallback } from "../parts/Fallback";
import { Paged } from "../parts/Paged";
import { say } from "../parts/phrases";
import { SaveLink } from "../parts/SaveLink";
import { number } from "../parts/words";
import { isNumeric, seriesOf } from "./figures";

const Chart = lazy(() => import("./Chart"));
const alphabet = new Intl.Collator("en", { sensitivity: "base" });

/** In the words of the route that saves the table. */
type Order = { sort: number; descending: boolean };

function sorted(answer: Answer, { sort, descending }: Order): Answer["rows"] {
  const compare = isNumeric(answer, sort)
    ? (a: string, b: string) => Number(a) - Number(b)
    : alphabet.compare;
  return answer.rows.toSorted(({ [sort]: a }, { [sort]: b }) =>
    a == null || b == null ? Number(a == null) - Number(b == null) : compare(a, b) * (descending ? -1 : 1),
  );
}

export function CsvLink({ answer, file, order }: { answer: Answer; file: string; order?: Order }) {
  return (
    <SaveLink
      className="more"
      href={route(["conversations", answer.conversation, "turns", answer.turn, file], order)}
    >
      <Download /> {say("Save as CSV")}
    </SaveLink>
  );
}

/** An answer's result as a table that can be sorted, under the charts that fit it. */
export function Rows({ answer }: { answer: Answer }) {
  const { columns, units } = answer;
  const [order, setOrder] = useState<Order>();
  const rows = useMemo(() => (order ? sorted(answer, order) : answer.rows), [answer, order]);
  const charts = useMemo(() => seriesOf(answer), [answer]);
  const kinds = useMemo(
    () => answer.columns.map((_, at) => (isNumeric(answer, at) ? "number" : "text")),
    [answer],
  );

  const heading = (column: string, at: number) => {
    const own = order?.sort === at ? order : undefined;
    const Icon = !own ? ChevronsUpDown : own.descending ? ArrowDown : ArrowUp;
    return (
      <th
        key={at}
        scope="col"
        className={kinds[at]}
        aria-sort={own && (own.descending ? "descending" : "ascending")}
      >
        <button onClick={() => setOrder(own?.descending ? undefined : { sort: at, descending: !!own })}>
          <bdi>{column}</bdi>
          {units[at] && !column.includes(units[at]) && <small> {units[at]}</small>}
          <Icon />
        </button>
      </th>
    );
  };
  return (
    <div className="part">
      <Fallback instead={null}>
        <Suspense>
          {charts.map((series, index) => (
            <Chart key={index} series={series} />
          ))}
        </Suspense>
      </Fallback>
      <h4>
        {rows.length === 1 ? say("1 row") : say("{} rows", number(rows.length))}
        <CsvLink answer={answer} file="rows.csv" order={order} />
      </h4>
      <Paged items={rows} size={12} what="rows">
        {(shown, first) => (
          <div className="rows" role="region" aria-label="Rows" tabIndex={0}>
            <table>
              <thead>
                <tr>{columns.map(heading)}</tr>
              </thead>
              <tbody>
                {shown.map((row, index) => (
                  <tr key={first + index}>
                    {row.map((cell, at) => (
                      <td key={at} className={kinds[at]}>
                        <bdi>{cell}</bdi>
                      </td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Paged>
    </div>
  );
}
