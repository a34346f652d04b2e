import type { Answer } from "../api/types";
import { Paged } from "../parts/Paged";

const NUMBER = /^-?\d+(\.\d+)?$/;

/** An answer's result as a plain table. */
export function Rows({ answer: { columns, rows, units } }: { answer: Answer }) {
  const kinds = columns.map((_, at) =>
    rows.every((row) => NUMBER.test(row[at] ?? "0")) ? "number" : "text",
  );
  return (
    <Paged items={rows} size={12} what="rows">
      {(shown, first) => (
        <div className="rows" role="region" aria-label="Rows" tabIndex={0}>
          <table>
            <thead>
              <tr>
                {columns.map((column, at) => (
                  <th key={at} scope="col" className={kinds[at]}>
                    <bdi>{column}</bdi>
                    {units[at] && !column.includes(units[at]) && <small> {units[at]}</small>}
                  </th>
                ))}
              </tr>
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
  );
}
