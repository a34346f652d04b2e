import { Fragment, type Ref } from "react";
import { number, shortNumber } from "../parts/words";
import type { Light } from "./Dot";
import type { Scene, SceneEdge, SceneNode } from "./scene";

interface Props {
  ref: Ref<HTMLDivElement>;
  scene: Scene;
  lightOf: (id: string) => Light;
  onHover: (id?: string) => void;
  onSelect: (node: SceneNode) => void;
}

/** The text of the picture. `Labels` moves these elements to their places. */
export function LabelLayer({ ref, scene, lightOf, onHover, onSelect }: Props) {
  const named = ({ id, role, source, target, relations }: SceneEdge) =>
    relations.length > 0 &&
    // A hub is labelled with its relation already.
    ![source, target].some((end) => scene.nodes.get(end)?.label === relations[0]) &&
    (lightOf(id) === "lit" || (role !== "offered" && role !== "discarded"));
  const marks = ({ id, role }: SceneNode | SceneEdge) => ({
    "data-of": id,
    "data-role": role,
    "data-light": lightOf(id),
  });

  return (
    <div className="labels" ref={ref}>
      {[...scene.edges.values()].filter(named).map((edge) => (
        <span key={edge.id} className="edge-label" dir="auto" aria-hidden {...marks(edge)}>
          {edge.relations.join(", ")}
        </span>
      ))}
      {[...scene.nodes.values()].map((node) => (
        <Fragment key={node.id}>
          {node.hub && (
            <span className="count" aria-hidden {...marks(node)}>
              {shortNumber(node.hub.count)}
            </span>
          )}
          <button
            className="node-label"
            dir="auto"
            title={node.label}
            aria-label={node.hub && `${node.label}: ${number(node.hub.count)}`}
            onClick={() => onSelect(node)}
            onPointerEnter={() => onHover(node.id)}
            onPointerLeave={() => onHover()}
            onFocus={(event) => event.target.matches(":focus-visible") && onHover(node.id)}
            onBlur={() => onHover()}
            {...marks(node)}
          >
            {node.label}
          </button>
        </Fragment>
      ))}
    </div>
  );
}
