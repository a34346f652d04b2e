import { Fragment, type Ref, type WheelEvent as ReactWheelEvent } from "react";
import { number, shortNumber } from "../parts/words";
import type { Light } from "./Dot";
import type { Scene, SceneEdge, SceneNode } from "./scene";

interface Props {
  ref: Ref<HTMLDivElement>;
  scene: Scene;
  singledOut?: Map<string, string>;
  lightOf: (id: string) => Light;
  onHover: (id?: string) => void;
  onSelect: (node: SceneNode) => void;
}

const FAN = 4;
/** With more edges than this for each node, their names would bury the picture. */
const TANGLE = 1.6;

/** Faint edges are named only while they are lit, and of a fan of edges with one relation, only the first. */
function worthNaming({ nodes, edges }: Scene, lightOf: Props["lightOf"]): SceneEdge[] {
  const all = [...edges.values()];
  const repeats = (edge: SceneEdge, end: "source" | "target") => {
    const fan = all.filter(
      (other) =>
        other[end] === edge[end] && other.role === edge.role && other.relations[0] === edge.relations[0],
    );
    return fan.length >= FAN && fan[0] !== edge;
  };
  return all.filter((edge) => {
    const { id, role, source, target, relations } = edge;
    // A hub is labelled with its relation already.
    if (!relations.length || [source, target].some((end) => nodes.get(end)?.label === relations[0]))
      return false;
    if (lightOf(id) === "lit") return true;
    if (role !== "path" && edges.size > TANGLE * nodes.size) return false;
    return role !== "offered" && role !== "discarded" && !repeats(edge, "source") && !repeats(edge, "target");
  });
}

/** Otherwise zooming would stop whenever a label slides under the pointer. */
function passToCanvas({ currentTarget, nativeEvent }: ReactWheelEvent): void {
  currentTarget.parentElement?.querySelector("canvas")?.dispatchEvent(new WheelEvent("wheel", nativeEvent));
}

/** The text of the picture. `Labels` moves these elements to their places. */
export function LabelLayer({ ref, scene, singledOut, lightOf, onHover, onSelect }: Props) {
  const marks = ({ id, role }: SceneNode | SceneEdge) => ({
    "data-of": id,
    "data-role": role,
    "data-light": lightOf(id),
  });

  return (
    <div className="labels" ref={ref} onWheel={passToCanvas}>
      {worthNaming(scene, lightOf).map((edge) => (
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
            <span>{singledOut?.get(node.id) ?? node.label}</span>
          </button>
        </Fragment>
      ))}
    </div>
  );
}
