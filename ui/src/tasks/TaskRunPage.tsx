import { Workflow } from "lucide-react";
import { useCallback, useMemo, useState } from "react";
import { route } from "../api/client";
import type { RunNode, TaskRun, UnitName } from "../api/types";
import { Picture } from "../graph/Picture";
import { addEdge, addNode, around, emptyScene, type Scene, type SceneNode } from "../graph/scene";
import { Sheet } from "../graph/Sheet";
import { Failure } from "../parts/Failure";
import { Paged } from "../parts/Paged";
import { number } from "../parts/words";
import { useCurrent } from "../state/useFetched";
import { ReplyForm } from "./ReplyForm";
import { Trace } from "./Trace";
import "./tasks.css";

const NAMES = { seed: "Given at the start", explored: "Found by tasks" };
const REQUESTS_SHOWN = 20;

// Its program may take it up again at any time.
const unfinished = ({ state }: TaskRun) => state !== "complete";

type Drawn = [nodes: [id: string, label: string, given: boolean][], edges: TaskRun["edges"]];

function sceneOf([nodes, edges]: Drawn): Scene {
  const scene = emptyScene();
  for (const [id, label, given] of nodes) addNode(scene, { id, label }, given ? "seed" : "explored");
  for (const { source, target, relation } of edges) addEdge(scene, source, target, relation, "explored");
  return scene;
}

export function TaskRunPage({ id }: { id: string }) {
  const { data, error, reload } = useCurrent(route(["task-runs", id]), unfinished);
  const unreachable = error && <Failure message={error} onRetry={reload} />;
  if (!data) return <main className="run">{unreachable}</main>;
  return (
    <main className="run task-run">
      <header>
        <div>
          <p className="kind">
            <Workflow /> {data.kind}
            <span className="tag" role="status" data-status={data.state === "complete" ? "done" : data.state}>
              {data.state}
            </span>
          </p>
          <h2 dir="auto">{data.title}</h2>
          <small dir="auto">{data.summary}</small>
        </div>
        {unreachable}
      </header>
      <Findings id={id} run={data} />
    </main>
  );
}

function Findings({ id, run }: { id: string; run: TaskRun }) {
  const [selected, select] = useState<string | UnitName>();
  const selectNode = useCallback((node?: SceneNode) => select(node?.id), []);
  // Each poll brings a new object. The picture must only move when the graph has changed.
  const drawn = JSON.stringify([
    run.nodes.map(({ id, name, units }) => [id, name, units.some(({ task }) => task === "start")]),
    run.edges,
  ]);
  const scene = useMemo(() => sceneOf(JSON.parse(drawn) as Drawn), [drawn]);
  const node = run.nodes.find((one) => one.id === selected);
  const nodeId = node?.id;
  const lit = useMemo(() => (nodeId ? around(scene, nodeId) : new Set<string>()), [scene, nodeId]);
  const part = run.nodes.length < run.node_count ? `newest ${run.nodes.length} of ` : "";
  return (
    <div className="findings">
      <Picture
        scene={scene}
        lit={lit}
        whole
        selected={nodeId}
        onSelect={selectNode}
        names={NAMES}
        title={`Graph: ${part}${number(run.node_count)} ${run.node_count === 1 ? "node" : "nodes"}`}
        empty="Nothing has been written so far."
      />
      {node ? (
        <Sheet key={node.id} title={node.name} tags={node.types} onClose={() => select(undefined)}>
          <NodeDetails node={node} onSelect={select} />
        </Sheet>
      ) : typeof selected === "object" ? (
        <Sheet key="unit" title={selected.key} tags={[selected.task]} onClose={() => select(undefined)}>
          <Trace run={id} unit={selected} version={run.summary} />
        </Sheet>
      ) : (
        <Units id={id} run={run} onSelect={select} />
      )}
    </div>
  );
}

type OnSelect = (unit: UnitName) => void;

function UnitLink({ unit, onSelect }: { unit: UnitName; onSelect: OnSelect }) {
  return (
    <button className="link" onClick={() => onSelect(unit)}>
      <bdi>{unit.task}</bdi> <small>{unit.key}</small>
    </button>
  );
}

function NodeDetails({ node, onSelect }: { node: RunNode; onSelect: OnSelect }) {
  const units = node.units.filter(({ task }) => task !== "start");
  return (
    <>
      <dl className="properties">
        {Object.entries(node.properties).map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd dir="auto">{value}</dd>
          </div>
        ))}
      </dl>
      {units.length > 0 && <h4>Written by</h4>}
      <ul className="units">
        {units.map((unit, index) => (
          <li key={index}>
            <UnitLink unit={unit} onSelect={onSelect} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Units({ id, run, onSelect }: { id: string; run: TaskRun; onSelect: OnSelect }) {
  return (
    <section className="sheet" aria-label="Units">
      <div className="sheet-body">
        {run.requests.length > 0 && <h4>Waiting for you</h4>}
        {run.requests.slice(0, REQUESTS_SHOWN).map((request) => (
          <div className="units" key={request.id}>
            <UnitLink unit={request} onSelect={onSelect} />
            <ReplyForm run={id} request={request} />
          </div>
        ))}
        <h4>Tasks</h4>
        <dl className="properties">
          {run.tasks.map(({ name, done, failed }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{`${number(done)} done${failed ? `, ${number(failed)} failed` : ""}`}</dd>
            </div>
          ))}
        </dl>
        {run.units.length > 0 && <h4>Latest units</h4>}
        <Paged items={run.units} size={25} what="units">
          {(shown) => (
            <ul className="units">
              {shown.map((unit) => (
                <li key={`${unit.task}:${unit.key}`}>
                  <UnitLink unit={unit} onSelect={onSelect} />
                  {unit.error && <pre className="failed">{unit.error}</pre>}
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </section>
  );
}
