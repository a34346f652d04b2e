import { Fragment, useState } from "react";
import type { Matrix } from "../api/types";
import { Sheet } from "../graph/Sheet";
import { Citations } from "../parts/Citations";

const keyOf = (solution: string, feature: string) => JSON.stringify([solution, feature]);

export function MatrixView({ matrix: { solutions, features, cells } }: { matrix: Matrix }) {
  const [selected, select] = useState("");
  const byKey = new Map(cells.map((cell) => [keyOf(cell.solution, cell.feature), cell]));
  const open = byKey.get(selected);
  if (!solutions.length) return <p className="pending">No solution has been found so far.</p>;

  const content = (key: string) => {
    const cell = byKey.get(key);
    if (cell?.value == null) return <span className="unknown">unknown</span>;
    return (
      <button aria-pressed={key === selected} title="Show the citations" onClick={() => select(key)}>
        <bdi>{cell.value}</bdi> {cell.others.length > 0 && <span className="tag disputed">disputed</span>}
      </button>
    );
  };
  return (
    <div className="findings">
      <div className="matrix">
        <table aria-label="Feature matrix">
          <thead>
            <tr>
              <td />
              {features.map((feature) => (
                <th key={feature} scope="col" dir="auto">
                  {feature}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {solutions.map((solution) => (
              <tr key={solution}>
                <th scope="row" dir="auto">
                  {solution}
                </th>
                {features.map((feature) => (
                  <td key={feature}>{content(keyOf(solution, feature))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {open && (
        <Sheet key={selected} title={open.solution} tags={[open.feature]} onClose={() => select("")}>
          <h4 dir="auto">{open.value}</h4>
          <Citations citations={open.citations} />
          {open.others.map(({ value, citations }) => (
            <Fragment key={value}>
              <h4>
                Another source says: <bdi>{value}</bdi>
              </h4>
              <Citations citations={citations} />
            </Fragment>
          ))}
        </Sheet>
      )}
    </div>
  );
}
