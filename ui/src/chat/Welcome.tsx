import { ArrowUpRight } from "lucide-react";
import { route } from "../api/client";
import type { Overview } from "../api/types";
import { counted, number, shortNumber } from "../parts/words";
import { useFetched } from "../state/useFetched";

const NAMES_SHOWN = 6;

interface Props {
  graph: string;
  label: string;
  overview?: Overview;
  onAsk: (question: string) => void;
}

export function Welcome({ graph, label, overview, onAsk }: Props) {
  const { data, error } = useFetched<{ questions: string[] }>(route(["graphs", graph, "suggestions"]));
  const { nodes, edges, properties } = overview ?? {};
  return (
    <div className="welcome">
      <h2>
        Ask <bdi>{label}</bdi> a question
      </h2>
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
      <ul className="suggestions" aria-label="Suggested questions" aria-busy={!data && !error}>
        {data?.questions.map((question) => (
          <li key={question}>
            <button className="choice" onClick={() => onAsk(question)}>
              <bdi>{question}</bdi> <ArrowUpRight />
            </button>
          </li>
        ))}
        {!data && !error && [0, 1, 2].map((index) => <li key={index} className="placeholder" aria-hidden />)}
      </ul>
    </div>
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
