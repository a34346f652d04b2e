import type { Fact, NodeDetails } from "../api/types";
import { addEdge, addFact, addHub, addNode, edgeId, endsOf, nodeEnd, type Scene } from "./scene";

/** The most nodes that one click adds. */
const ADDED = 12;
const FEW = 3;

/** What the user has opened: a node's neighbours, or a hub's members. */
export type Expansion = { details: NodeDetails } | { hub: string; facts: Fact[] };

export function expanded(base: Scene, expansions: Expansion[]): Scene {
  if (!expansions.length) return base;
  const scene = structuredClone(base);
  for (const expansion of expansions) {
    if ("details" in expansion) addNeighbours(scene, expansion.details);
    else addMembers(scene, expansion.hub, expansion.facts);
  }
  return scene;
}

function addNeighbours(scene: Scene, { id, name, relations }: NodeDetails): void {
  const end = nodeEnd(id, name);
  // It was reached from a list, and may be hidden in a hub.
  const holder = scene.shownAs.get(end.id);
  scene.shownAs.delete(end.id);
  const near = addNode(scene, end, "neighbour");
  if (holder && holder !== near) addEdge(scene, holder, near, "", "neighbour");

  const room = scene.nodes.size + ADDED;
  for (const { relation, direction, count, facts } of relations) {
    if (scene.nodes.size >= room) break;
    if (count <= FEW) for (const fact of facts) addFact(scene, fact, "neighbour");
    else addHub(scene, near, relation, { count, facts, outward: direction !== "in" }, "neighbour");
  }
}

function addMembers(scene: Scene, id: string, facts: Fact[]): void {
  const hub = scene.nodes.get(id)?.hub;
  if (!hub) return;
  for (const fact of facts.slice(0, ADDED)) {
    const [near, far] = endsOf(fact, hub.outward);
    // A relation that holds both ways can be stored from the member to the node that the hub hangs on.
    const member = scene.edges.get(edgeId(id, far.id))?.relations.length ? near : far;
    if (scene.shownAs.get(member.id) !== member.id) scene.shownAs.delete(member.id);
    addEdge(scene, id, addNode(scene, member, "neighbour"), "", "neighbour");
  }
}
