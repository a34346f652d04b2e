import { ArrowUpRight } from "lucide-react";
import { route } from "../api/client";
import type { Config, Overview } from "../api/types";
import { say } from "../parts/phrases";
import { counted, number, shortNumber } from "../parts/words";
import { useFetched } from "../state/useFetched";

const NAMES_SHOWN = 6;

interface Props {
  /** Only where the graph is the one that the assistant is about. */
  assistant?: Config["assistant"];
  graph: string;
  label: string;
  overview?: Overview;
  onAsk: (question: string) => void;
}

export function Greeting({ assistant, onAsk }: Required<Pick<Props, "assistant" | "onAsk">>) {
  return (
    <div className="welcome">
      <h2 className="greeting" dir="auto">
        {assistant.greeting || say("What would you like to know?")}
      </h2>
      <Suggestions questions={assistant.examples} onAsk={onAsk} />
    </div>
  );
}

export function Welcome({ assistant, graph, label, overview, onAsk }: Props) {
  const examples = assistant?.examples.length ? assistant.examples : undefined;
  const { data, error } = useFetched<{ questions: string[] }>(
    examples ? null : route(["graphs", graph, "suggestions"]),
  );
  const { nodes, edges, properties } = overview ?? {};
  return (
    <div className="welcome">
      <h2>
        Ask <bdi>{assistant?.name || label}</bdi> a question
      </h2>
      {assistant?.greeting && (
        <p className="lead" dir="auto">
          {assistant.greeting}
        </p>
      )}
      <p className="lead">
        {nodes != null && edges != null && (
          <>
            This graph has {counted(nodes, "node")}, {counted(edges, "edge")} and{" "}
            {counted(properties ?? 0, "property", "properties")}.{" "}
          </>
        )}
        Each answer comes with the facts that it rests on.
      </p>
      <dl className="contents">
        <Commonest title="Types" counts={overview?.types} />
        <Commonest title="Relations" counts={overview?.relations} />
      </dl>
      <Suggestions questions={examples ?? data?.questions ?? (error ? [] : undefined)} onAsk={onAsk} />
    </div>
  );
}

function Suggestions({ questions, onAsk }: { questions?: string[] } & Pick<Props, "onAsk">) {
  return (
    <ul className="suggestions" aria-label="Suggested questions" aria-busy={!questions}>
      {questions?.map((question) => (
        <li key={question}>
          <button className="choice" onClick={() => onAsk(question)}>
            <bdi>{question}</bdi> <ArrowUpRight />
          </button>
        </li>
      ))}
      {!questions && [0, 1, 2].map((index) => <li key={index} className="placeholder" aria-hidden />)}
    </ul>
  );
}

function Commonest({ title, counts = {} }: { title: string; counts?: Record<string, number> }) {
  const all = Object.entries(counts).sort((a, b) => b[1] - a[1]);
  if (!all.length) return null;
  return (
    <div>
      <dt>{title}</dt>
      <dd>
        {all.slice(0, NAMES_SHOWN).map(([name, count]) => (
          <span className="tag" key={name}>
            <bdi>{name}</bdi> <small>{shortNumber(count)}</small>
          </span>
        ))}
        {all.length > NAMES_SHOWN && <small>and {number(all.length - NAMES_SHOWN)} more</small>}
      </dd>
    </div>
  );
}
