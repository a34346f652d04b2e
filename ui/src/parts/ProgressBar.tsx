import type { Progress } from "../api/types";
import { number } from "./words";

function amount({ done, total, unit }: Progress): string {
  const bytes = unit === "bytes" || unit === "B";
  const figure = (value: number) => number(bytes ? Math.round(value / 1e6) : value);
  return `${figure(done)}${total ? ` of ${figure(total)}` : ""} ${bytes ? "MB" : unit}`;
}

export function ProgressBar({ progress }: { progress: Progress }) {
  const share = progress.unit && progress.total ? Math.min(progress.done / progress.total, 1) : undefined;
  const percent = share === undefined ? undefined : Math.round(share * 100);
  return (
    <div className="progress">
      <p>
        <span>{progress.task}</span>
        {progress.unit && (progress.done > 0 || !!progress.total) && (
          <span className="amount">{amount(progress)}</span>
        )}
      </p>
      <div role="progressbar" aria-label={progress.task} aria-valuenow={percent}>
        <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
      </div>
    </div>
  );
}
