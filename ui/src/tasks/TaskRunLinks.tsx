import { ScrollText, Workflow } from "lucide-react";
import { useEffect } from "react";
import { route } from "../api/client";
import { href, place } from "../state/place";
import { revise, revision, useStore } from "../state/store";
import { useFetched } from "../state/useFetched";
import type { TaskRuns } from "./types";

const anyRunning = ({ runs }: TaskRuns) => runs.some(({ state }) => state === "running");

/** The sidebar's list of the runs that programs have made. */
export function TaskRunList() {
  const here = useStore(place);
  const { data } = useFetched<TaskRuns>(route(["task-runs"]), {
    version: useStore(revision),
    pollWhile: anyRunning,
  });
  // Runs are started elsewhere, so look again whenever the user comes back.
  useEffect(() => {
    addEventListener("focus", revise);
    return () => removeEventListener("focus", revise);
  }, []);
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
