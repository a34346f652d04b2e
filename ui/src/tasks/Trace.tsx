import { route } from "../api/client";
import type { Call, UnitName } from "../api/types";
import { Failure } from "../parts/Failure";
import { Messages } from "../parts/Messages";
import { number } from "../parts/words";
import { useFetched } from "../state/useFetched";

/** One unit's calls. They are fetched again when `version` changes. */
export function Trace({ run, unit, version }: { run: string; unit: UnitName; version: unknown }) {
  const address = route(["task-runs", run, "calls"], { task: unit.task, key: unit.key });
  const { data: calls, error, reload } = useFetched<Call[]>(address, { version });
  if (error) return <Failure message={error} onRetry={reload} />;
  if (!calls) return null;
  if (!calls.length) return <p className="quiet">No calls are on record.</p>;
  const several = calls.some(({ attempt }) => attempt > 1);
  return (
    <ol className="trace" aria-label="Calls">
      {calls.map((call, index) => (
        <li key={index} style={{ marginInlineStart: 14 * call.depth }}>
          <details>
            <summary>
              <span className="tag">{call.kind}</span> <bdi>{call.kind === "person" ? "" : call.name}</bdi>{" "}
              <small>{about(call, several)}</small>
            </summary>
            <Messages messages={turns(call)} />
          </details>
          {call.output && <pre dir="auto">{call.output}</pre>}
          {call.error && <pre className="failed">{call.error}</pre>}
        </li>
      ))}
    </ol>
  );
}

function about({ attempt, seconds, input_tokens, output_tokens }: Call, several: boolean): string {
  const tokens = input_tokens + output_tokens;
  const parts = [
    several && `attempt ${attempt}`,
    `${seconds.toFixed(2)} s`,
    tokens && `${number(tokens)} tokens`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function turns({ kind, input }: Call): { role: string; content: string }[] {
  if (kind === "model") return input as { role: string; content: string }[];
  return Object.entries(input as object).map(([role, value]) => ({
    role,
    content: typeof value === "string" ? value : JSON.stringify(value),
  }));
}
