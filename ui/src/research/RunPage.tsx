import { Download, MessageSquare, Play, Square } from "lucide-react";
import { route, send } from "../api/client";
import type { Config, Run } from "../api/types";
import { Failure } from "../parts/Failure";
import { Notes } from "../parts/Notes";
import { ProgressBar } from "../parts/ProgressBar";
import { newConversation } from "../state/thread";
import { useAttempt } from "../state/useAttempt";
import { useCurrent } from "../state/useFetched";
import { TraceLink } from "../tasks/TaskRunLinks";
import { isActive, KINDS } from "./kinds";
import { MapView } from "./MapView";
import { MatrixView } from "./MatrixView";
import { TreeView } from "./TreeView";

const STATUS = { waiting: "Waiting", running: "Running", done: "Done", stopped: "Stopped", failed: "Failed" };

const FORMATS = { html: "HTML", md: "Markdown", csv: "CSV", xlsx: "Excel" };

/** The budget, if running out of it is what ended the run. */
function spentBudget({ view, budget }: Run): number | null {
  if (view?.kind === "research") return view.budget.done >= view.budget.total ? view.budget.total : null;
  return view?.complete === false ? budget : null;
}

export function RunPage({ id, config }: { id: string; config: Config }) {
  const { data: run, error, reload } = useCurrent<Run>(route(["runs", id]), isActive);
  const { attempt, error: refusal } = useAttempt();
  const unreachable = error && <Failure message={error} onRetry={reload} />;
  if (!run) return <main className="run">{unreachable}</main>;

  const { kind, question, sources, model, budget, status, progress, view } = run;
  const carryOn = (to: number | null) =>
    attempt(send("POST", route(["runs"]), { kind, question, sources, model, budget: to }));
  const spent = spentBudget(run);
  const cutShort = status === "done" && (view?.kind === "research" ? view.answer : view)?.complete === false;
  const larger = spent && Math.min(2 * spent, (kind === "tree" && config.research?.budget) || Infinity);
  const { icon: Icon, name } = KINDS[kind];
  const outcome = view?.kind === "research" ? null : view;
  const skipped = outcome?.skipped.map(({ source, reason }) => `Skipped ${source}: ${reason}`) ?? [];

  return (
    <main className="run">
      <header>
        <div>
          <p className="kind">
            <Icon /> {name}
            <span className="tag" role="status" data-status={cutShort ? "stopped" : status}>
              {cutShort ? (spent ? "Out of budget" : "Incomplete") : STATUS[status]}
            </span>
          </p>
          <h2 dir="auto" title={question}>
            {run.title}
          </h2>
        </div>
        <div className="actions">
          {run.resumable && isActive(run) && (
            <button className="button" onClick={() => attempt(send("POST", route(["runs", id, "stop"])))}>
              <Square /> Stop
            </button>
          )}
          {run.resumable && (status === "stopped" || status === "failed") && (
            <button className="button" onClick={() => carryOn(budget)}>
              <Play /> Resume
            </button>
          )}
          {run.resumable && status === "done" && !!larger && larger > spent && (
            <button className="button" onClick={() => carryOn(larger)}>
              <Play /> Go deeper
            </button>
          )}
          {view && !isActive(run) && (
            <button className="button" onClick={() => newConversation(run.graph)}>
              <MessageSquare /> Ask about the findings
            </button>
          )}
          {view &&
            !isActive(run) &&
            KINDS[kind].formats.map((format) => (
              <a
                key={format}
                className="button"
                download
                href={route(["runs", id, "report"], { format })}
                aria-label={`Save as ${FORMATS[format]}`}
              >
                <Download /> {FORMATS[format]}
              </a>
            ))}
          {view && <TraceLink id={id} />}
        </div>
        {isActive(run) && (
          <ProgressBar progress={progress ?? { task: STATUS[status], done: 0, total: null, unit: "" }} />
        )}
        {unreachable}
        {refusal && <Failure message={refusal} />}
        {status === "failed" && run.error && <Failure message={run.error.message} />}
        <Notes notes={[...(run.notice ? [run.notice] : []), ...(outcome?.notes ?? []), ...skipped]} />
      </header>
      {view?.kind === "research" && <TreeView tree={view} active={isActive(run)} />}
      {view?.kind === "matrix" && <MatrixView matrix={view} />}
      {view?.kind === "map" && <MapView map={view} />}
    </main>
  );
}
