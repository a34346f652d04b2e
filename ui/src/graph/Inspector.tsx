import { Pencil } from "lucide-react";
import { Fragment, useEffect, useState } from "react";
import { get, messageOf, route } from "../api/client";
import type { Fact, FactPage, Facts, NodeDetails } from "../api/types";
import { SourceName } from "../parts/Citations";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { Paged } from "../parts/Paged";
import { counted, number, qualifiersOf } from "../parts/words";
import { CorrectionDialog } from "../review/CorrectionDialog";
import { useFetched } from "../state/useFetched";
import type { Expansion } from "./expansions";
import { type End, endsOf, type Hub } from "./scene";
import { Sheet } from "./Sheet";

const PAGE = 30;

interface Props {
  graph: string;
  subject: End & { hub?: Hub };
  onExpand: (expansion: Expansion) => void;
  onSelect: (end?: End) => void;
}

/** What the graph holds about a node, or the members of a hub. Opening it also adds them to the picture. */
export function Inspector({ graph, subject, onExpand, onSelect }: Props) {
  const { id, label, node, hub } = subject;
  // Of a hub that the walk did not enter, only a sample is here. The rest is at the node that it hangs on.
  const [sample] = hub && hub.facts.length < hub.count ? hub.facts : [];
  const wanted = hub && sample ? endsOf(sample, hub.outward)[0].node : node;
  const url = wanted === undefined ? null : route(["graphs", graph, "node"], { id: wanted });
  const { data: details, error, reload } = useFetched<NodeDetails>(url);
  const [correcting, setCorrecting] = useState<Partial<Fact>>();
  const ofHub = (facts: Facts) =>
    facts.relation === sample?.relation && facts.direction !== (hub?.outward ? "in" : "out");
  const group = details && [...details.relations, ...details.properties].find(ofHub);
  const members = group?.facts ?? hub?.facts;

  useEffect(() => {
    if (members) onExpand({ hub: id, facts: members });
    else if (details) onExpand({ details });
  }, [id, members, details, onExpand]);

  const rows = (groups: Facts[], at: NodeDetails) => (
    <dl className="properties">
      {groups.map((facts) => (
        <Row
          key={JSON.stringify(facts)}
          graph={graph}
          id={at.id}
          group={facts}
          onSelect={onSelect}
          onCorrect={() =>
            setCorrecting({
              subject: at.name,
              subject_id: at.id,
              relation: facts.relation,
            })
          }
        />
      ))}
    </dl>
  );
  const tags = hub ? [number(hub.count)] : node === undefined ? ["value"] : details?.types;
  return (
    <Sheet title={label} tags={tags} onClose={() => onSelect()}>
      {error && <Failure message={error} onRetry={reload} />}
      {url && !details && !error && <p className="quiet">Loading…</p>}
      {hub && details && group && (
        <>
          <h4>
            At <bdi>{details.name}</bdi>
          </h4>
          {rows([group], details)}
        </>
      )}
      {hub && !group && (
        <Paged items={hub.facts} size={PAGE} what="members">
          {(shown) => <Ends facts={shown} outward={() => hub.outward} onSelect={onSelect} />}
        </Paged>
      )}
      {!hub && details && (
        <>
          {details.properties.length > 0 && <h4>Properties</h4>}
          {rows(details.properties, details)}
          {details.relations.length > 0 && <h4>Neighbours</h4>}
          {rows(details.relations, details)}
          <button
            className="more"
            onClick={() => setCorrecting({ subject: details.name, subject_id: details.id })}
          >
            Add a fact
          </button>
          <Origins origins={details.origins} />
        </>
      )}
      {!hub && !url && (
        <p className="quiet">A value at the end of a fact. It has no properties of its own.</p>
      )}
      {correcting && (
        <CorrectionDialog
          graph={graph}
          fact={correcting}
          onClose={() => {
            setCorrecting(undefined);
            reload();
          }}
        />
      )}
    </Sheet>
  );
}

interface EndsProps {
  facts: Fact[];
  outward: (fact: Fact) => boolean;
  onSelect: (end: End) => void;
}

function Ends({ facts, outward, onSelect }: EndsProps) {
  return facts.map((fact, index) => {
    const [, end] = endsOf(fact, outward(fact));
    return (
      <Fragment key={index}>
        {index > 0 && <span className="quiet"> · </span>}
        {end.node === undefined ? (
          <bdi>{end.label}</bdi>
        ) : (
          <button className="link" onClick={() => onSelect(end)}>
            <bdi>{end.label}</bdi>
          </button>
        )}
        {qualifiersOf(fact) && <small> ({qualifiersOf(fact)})</small>}
      </Fragment>
    );
  });
}

function Row({
  graph,
  id,
  group,
  onSelect,
  onCorrect,
}: { graph: string; id: string; group: Facts; onCorrect: () => void } & Pick<Props, "onSelect">) {
  const { relation, relation_id, direction, count, complete } = group;
  const [{ facts, next }, setPage] = useState<FactPage>({
    facts: group.facts,
    next: group.facts.length < count || !complete ? group.facts.length : null,
  });
  const [error, setError] = useState<string>();
  const more = (offset: number) => {
    const query = { id, relation: relation_id, direction, offset, limit: PAGE };
    setError(undefined);
    get<FactPage>(route(["graphs", graph, "facts"], query)).then(
      (page) => setPage({ facts: [...facts, ...page.facts], next: page.next }),
      (failure: unknown) => setError(messageOf(failure)),
    );
  };
  return (
    <div>
      <dt>
        {direction === "in" && "← "}
        <bdi>{relation}</bdi>
      </dt>
      <dd>
        <Ends facts={facts} outward={(fact) => fact.subject_id === id} onSelect={onSelect} />{" "}
        {next !== null && (
          <button className="more" onClick={() => more(next)}>
            {complete && count > facts.length ? `${number(count - facts.length)} more` : "More"}
          </button>
        )}
        {direction !== "in" && <IconButton icon={Pencil} label={`Correct ${relation}`} onClick={onCorrect} />}
        {error && <Failure message={error} />}
      </dd>
    </div>
  );
}

function Origins({ origins }: Pick<NodeDetails, "origins">) {
  if (!origins.length) return null;
  const linesOf = (lines: number[]) =>
    lines.length > 8
      ? `${counted(lines.length, "line")} from line ${Math.min(...lines)}`
      : `${lines.length > 1 ? "lines" : "line"} ${lines.join(", ")}`;
  return (
    <>
      <h4>Origins</h4>
      <ul className="origins">
        {origins.map(({ source, lines, quote }, index) => (
          <li key={index}>
            <SourceName source={source} /> {lines.length > 0 && <small>{linesOf(lines)}</small>}
            {quote && <blockquote dir="auto">{quote}</blockquote>}
          </li>
        ))}
      </ul>
    </>
  );
}
