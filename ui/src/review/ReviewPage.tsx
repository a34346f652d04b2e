import { Download, Plus, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { route, send } from "../api/client";
import type { Config, Correction, Entry, Lesson } from "../api/types";
import { Failure } from "../parts/Failure";
import { Paged } from "../parts/Paged";
import { Select } from "../parts/Select";
import { href } from "../state/place";
import { useAttempt } from "../state/useAttempt";
import { useCurrent } from "../state/useFetched";
import { CorrectionDialog } from "./CorrectionDialog";
import { Questions } from "./Questions";
import { SynonymDialog } from "./SynonymDialog";

const TABS = { questions: "Questions", corrections: "Corrections", synonyms: "Synonyms", lessons: "Learnt" };

/** What was asked, and what the operator has taught each graph. */
export function ReviewPage({ tab = "questions", config }: { tab?: string; config: Config }) {
  const [wanted, setGraph] = useState<string>();
  const [adding, setAdding] = useState(false);
  const graph = config.graphs.find(({ id }) => id === wanted)?.id ?? config.defaults.graph;
  const close = () => setAdding(false);
  const tools = (tool: ReactNode) => (
    <div className="tools">
      {config.graphs.length > 1 && (
        <Select label="Graph" value={graph} options={config.graphs} onChange={setGraph} />
      )}
      {tool}
    </div>
  );
  const adder = (name: string) =>
    tools(
      <button className="button" onClick={() => setAdding(true)}>
        <Plus /> {name}
      </button>,
    );

  return (
    <main className="review">
      <h2>Review</h2>
      <nav className="tabs" aria-label="Review">
        {Object.entries(TABS).map(([id, name]) => (
          <a key={id} href={href({ section: "review", id })} aria-current={id === tab}>
            {name}
          </a>
        ))}
      </nav>
      {tab === "corrections" ? (
        <>
          {adder("Correct a fact")}
          <Entries<Correction>
            key={tab}
            graph={graph}
            kind={tab}
            undo="Undo"
            none="No fact has been corrected."
          >
            {({ text, applies }) => (
              <>
                <bdi>{text}</bdi> {!applies && <span className="tag">the graph lacks it now</span>}
              </>
            )}
          </Entries>
          {adding && <CorrectionDialog graph={graph} fact={{}} onClose={close} />}
        </>
      ) : tab === "synonyms" ? (
        <>
          {adder("Add a synonym")}
          <Entries<Entry> key={tab} graph={graph} kind={tab} undo="Remove" none="No synonym has been added.">
            {({ text }) => <bdi>{text}</bdi>}
          </Entries>
          {adding && <SynonymDialog graph={graph} onClose={close} />}
        </>
      ) : tab === "lessons" ? (
        <>
          {tools(
            <a className="button" download href={route(["graphs", graph, "lessons", "export"])}>
              <Download /> Export as a question set
            </a>,
          )}
          <Entries<Lesson>
            key={tab}
            graph={graph}
            kind={tab}
            undo="Remove"
            none="No reading has been confirmed."
          >
            {({ question, reading }) => (
              <>
                <b dir="auto">{question}</b>
                <br />
                <bdi>{reading}</bdi>
              </>
            )}
          </Entries>
        </>
      ) : (
        <Questions />
      )}
    </main>
  );
}

interface EntriesProps<T> {
  graph: string;
  kind: "corrections" | "synonyms" | "lessons";
  /** What taking one back is called. */
  undo: string;
  none: string;
  children: (entry: T) => ReactNode;
}

function Entries<T extends { number: number; made: string }>({
  graph,
  kind,
  undo,
  none,
  children,
}: EntriesProps<T>) {
  const { data, error, reload } = useCurrent<T[]>(route(["graphs", graph, kind]));
  const { attempt, error: refusal } = useAttempt();
  return (
    <>
      {error && <Failure message={error} onRetry={reload} />}
      {refusal && <Failure message={refusal} />}
      {data?.length === 0 && <p className="pending">{none}</p>}
      <Paged items={data?.toReversed() ?? []} size={50} what={kind}>
        {(shown) => (
          <ul className="lines" aria-label={TABS[kind]}>
            {shown.map((entry) => (
              <li key={entry.number}>
                <span>
                  {children(entry)} <small>{entry.made.slice(0, 10)}</small>
                </span>
                <button
                  className="button"
                  onClick={() => void attempt(send("DELETE", route(["graphs", graph, kind, entry.number])))}
                >
                  <Undo2 /> {undo}
                </button>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </>
  );
}
