import { Fragment, useCallback, useMemo, useState } from "react";
import type { ConceptMap } from "../api/types";
import { Picture } from "../graph/Picture";
import { addEdge, addNode, around, emptyScene, type Scene, type SceneNode } from "../graph/scene";
import { Sheet } from "../graph/Sheet";
import { Citations, SourceName } from "../parts/Citations";

type Layer = "Concepts" | "Documents";

const LEADING = 6;
const DOCUMENTS_DRAWN = 120;

const NAMES = {
  Concepts: { path: "Leading concept", explored: "Concept" },
  Documents: { seed: "Starting document", explored: "Document" },
};

function sceneOf({ concepts, links, documents, references }: ConceptMap, layer: Layer): Scene {
  const scene = emptyScene();
  if (layer === "Concepts") {
    concepts.forEach(({ id, name }, rank) =>
      addNode(scene, { id, label: name }, rank < LEADING ? "path" : "explored"),
    );
  } else {
    for (const { id, title, round } of documents.slice(0, DOCUMENTS_DRAWN)) {
      addNode(scene, { id, label: title, square: true }, round ? "explored" : "seed");
    }
  }
  for (const { source, target, relation } of layer === "Concepts" ? links : references) {
    if (scene.nodes.has(source) && scene.nodes.has(target))
      addEdge(scene, source, target, relation, "explored");
  }
  return scene;
}

export function MapView({ map }: { map: ConceptMap }) {
  const [layer, setLayer] = useState<Layer>("Concepts");
  const [selected, select] = useState<string>();
  const selectNode = useCallback((node?: SceneNode) => select(node?.id), []);
  // Each poll brings a new object. The picture must only move when the map has changed.
  const text = JSON.stringify(map);
  const scene = useMemo(() => sceneOf(JSON.parse(text) as ConceptMap, layer), [text, layer]);
  const lit = useMemo(
    () => (selected && scene.nodes.has(selected) ? around(scene, selected) : new Set<string>()),
    [scene, selected],
  );
  const counts = { Concepts: map.concepts.length, Documents: map.documents.length };
  const tabs = (["Concepts", "Documents"] as const).map((name) => (
    <button key={name} className="tab" aria-pressed={name === layer} onClick={() => setLayer(name)}>
      {name}{" "}
      <small>
        {name === layer && scene.nodes.size < counts[name]
          ? `${scene.nodes.size} of ${counts[name]}`
          : counts[name]}
      </small>
    </button>
  ));
  return (
    <div className="findings map">
      <Picture
        scene={scene}
        lit={lit}
        whole
        selected={selected}
        onSelect={selectNode}
        names={NAMES[layer]}
        title={tabs}
        empty={`No ${layer.toLowerCase()} have been found so far.`}
      />
      {selected && <Details key={selected} map={map} id={selected} onSelect={select} />}
    </div>
  );
}

function Details({ map, id, onSelect }: { map: ConceptMap; id: string; onSelect: (id?: string) => void }) {
  const names = new Map([
    ...map.concepts.map((concept) => [concept.id, concept.name] as const),
    ...map.documents.map((paper) => [paper.id, paper.title] as const),
  ]);
  const concept = map.concepts.find((one) => one.id === id);
  const paper = map.documents.find((one) => one.id === id);
  const links = [...map.links, ...map.references].filter(
    ({ source, target }) => source === id || target === id,
  );
  const related = (concept?.documents ?? paper?.concepts ?? []).filter((other) => names.has(other));
  const name = (other: string) => (
    <button className="link" onClick={() => onSelect(other)}>
      <bdi>{names.get(other)}</bdi>
    </button>
  );
  return (
    <Sheet title={names.get(id) ?? ""} tags={[concept ? "concept" : "document"]} onClose={() => onSelect()}>
      {paper && (
        <small>
          <SourceName source={paper.source} />
        </small>
      )}
      {!!concept?.aliases.length && <small>Also called {concept.aliases.join(", ")}</small>}
      {concept && <Citations citations={concept.citations} />}
      {links.length > 0 && <h4>{concept ? "Links" : "References"}</h4>}
      {links.map(({ source, target, relation, citations }, index) => (
        <Fragment key={index}>
          <p>
            {name(source)} <bdi className="relation">{relation}</bdi> {name(target)}
          </p>
          <Citations citations={citations} />
        </Fragment>
      ))}
      {related.length > 0 && <h4>{concept ? "Documents" : "Concepts"}</h4>}
      <ul>
        {related.map((other) => (
          <li key={other}>{name(other)}</li>
        ))}
      </ul>
    </Sheet>
  );
}
