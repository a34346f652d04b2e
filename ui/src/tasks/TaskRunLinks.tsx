import { ScrollText, Workflow } from "lucide-react";
import { route } from "../api/client";
import type { TaskRuns } from "../api/types";
import { go, href, place } from "../state/place";
import { useStore } from "../state/store";
import { useCurrent, useFetched } from "../state/useFetched";

const anyRunning = ({ runs }: TaskRuns) => runs.some(({ state }) => state === "running");

/** The sidebar's list of the runs that programs have made. */
export function TaskRunList() {
  const here = useStore(place);
  const { data } = useCurrent(route(["task-runs"]), anyRunning);
  if (!data?.runs.length) return null;
  return (
    <section aria-label="Runs of tasks">
      <h2>Tasks</h2>
      {data.runs.map(({ id, title, state }) => (
        <a
          key={id}
          className="entry"
          href={href({ section: "tasks", id })}
          title={title}
          aria-current={here.id === id}
          onClick={() => here.id === id && go({ ...here }, "replaceState")}
        >
          <Workflow className={state === "running" ? "pulsing" : undefined} /> <bdi>{title}</bdi>
        </a>
      ))}
    </section>
  );
}

/** From a research run to its graph and traces. */
export function TraceLink({ id }: { id: string }) {
  const { data } = useFetched<TaskRuns>(route(["task-runs"]));
  if (!data?.available) return null;
  return (
    <a className="button" href={href({ section: "tasks", id })}>
      <ScrollText /> Trace
    </a>
  );
}
