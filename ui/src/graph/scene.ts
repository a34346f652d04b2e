import type { Fact } from "../api/types";

/** What a node or an edge is to the walk, most prominent first. */
export const ROLES = ["seed", "answer", "path", "neighbour", "explored", "offered", "discarded"] as const;
export type Role = (typeof ROLES)[number];

/** Many facts of one relation, drawn as one node. `facts` are those of them that the page has. */
export interface Hub {
  count: number;
  facts: Fact[];
  /** Whether the members are the facts' objects. */
  outward: boolean;
}

export interface SceneNode {
  id: string;
  label: string;
  role: Role;
  /** Its id in the graph. Literals and hubs have none. */
  node?: string;
  hub?: Hub;
  square?: boolean;
}

export interface SceneEdge {
  id: string;
  source: string;
  target: string;
  role: Role;
  relations: string[];
  /** Whether its facts all point from the source to the target. */
  directed: boolean;
}

export interface Scene {
  nodes: Map<string, SceneNode>;
  edges: Map<string, SceneEdge>;
  /** The node or hub that stands for each term. */
  shownAs: Map<string, string>;
}

export type End = Pick<SceneNode, "id" | "label" | "node" | "square">;

export function emptyScene(): Scene {
  return { nodes: new Map(), edges: new Map(), shownAs: new Map() };
}

export function prominence(role: Role): number {
  return ROLES.length - ROLES.indexOf(role);
}

export function nodeEnd(node: string, label: string): End {
  return { id: `node:${node}`, label, node };
}

export function literalEnd(label: string): End {
  return { id: `literal:${label}`, label, square: true };
}

export function subjectOf(fact: Fact): End {
  return nodeEnd(fact.subject_id, fact.subject);
}

export function objectOf(fact: Fact): End {
  return fact.object_id === null ? literalEnd(fact.object) : nodeEnd(fact.object_id, fact.object);
}

/** A fact's ends in the order in which they are walked. */
export function endsOf(fact: Fact, outward: boolean): [near: End, far: End] {
  return outward ? [subjectOf(fact), objectOf(fact)] : [objectOf(fact), subjectOf(fact)];
}

export function edgeId(one: string, other: string): string {
  return JSON.stringify([one, other].sort());
}

/** Draws a term, unless a hub stands for it, and returns the id of what shows it. Roles only ever rise. */
export function addNode(scene: Scene, end: End, role: Role): string {
  const id = scene.shownAs.get(end.id) ?? end.id;
  const node = scene.nodes.get(id) ?? { ...end, role };
  if (id === end.id && prominence(role) > prominence(node.role)) node.role = role;
  scene.nodes.set(id, node);
  scene.shownAs.set(end.id, id);
  return id;
}

/** All facts between two nodes share one edge, which names those of the most prominent role. */
export function addEdge(scene: Scene, source: string, target: string, relation: string, role: Role): void {
  if (source === target) return;
  const id = edgeId(source, target);
  const edge = scene.edges.get(id);
  if (!edge || prominence(role) > prominence(edge.role)) {
    scene.edges.set(id, {
      id,
      source,
      target,
      role,
      relations: relation ? [relation] : [],
      directed: !!relation,
    });
  } else if (role === edge.role && relation) {
    if (!edge.relations.includes(relation)) edge.relations.push(relation);
    if (edge.source !== source) edge.directed = false;
  }
}

export function addFact(scene: Scene, fact: Fact, role: Role): void {
  const [source, target] = [addNode(scene, subjectOf(fact), role), addNode(scene, objectOf(fact), role)];
  addEdge(scene, source, target, fact.relation, role);
}

export function hubId(near: string, relation: string, outward: boolean): string {
  return `hub:${JSON.stringify([near, relation, outward])}`;
}

/** Hangs a hub on the node `near`. It stands for those of its members that are not yet drawn. */
export function addHub(scene: Scene, near: string, relation: string, hub: Hub, role: Role): string {
  const id = hubId(near, relation, hub.outward);
  const node = scene.nodes.get(id) ?? { id, label: relation, role, hub };
  if (prominence(role) > prominence(node.role)) node.role = role;
  scene.nodes.set(id, node);
  for (const fact of hub.facts) {
    const [, member] = endsOf(fact, hub.outward);
    if (!scene.shownAs.has(member.id)) scene.shownAs.set(member.id, id);
  }
  const edgeRole = role === "answer" ? "path" : role;
  if (hub.outward) addEdge(scene, near, id, relation, edgeRole);
  else addEdge(scene, id, near, relation, edgeRole);
  return id;
}

/** The nodes and edges that show these facts. */
export function showing(scene: Scene, facts: Fact[]): Set<string> {
  const ids = new Set<string>();
  for (const fact of facts) {
    const ends = [subjectOf(fact), objectOf(fact)].flatMap((end) => scene.shownAs.get(end.id) ?? []);
    // A member of a hub can also be drawn by itself, and the fact's edge then goes to the hub.
    const hubs = [true, false]
      .map((outward) => hubId(scene.shownAs.get(endsOf(fact, outward)[0].id) ?? "", fact.relation, outward))
      .filter((id) => scene.nodes.has(id));
    const direct = ends.length === 2 && scene.edges.has(edgeId(ends[0] ?? "", ends[1] ?? ""));
    const involved = direct ? ends : [...ends, ...hubs];
    for (const one of involved) {
      ids.add(one);
      for (const other of involved) if (scene.edges.has(edgeId(one, other))) ids.add(edgeId(one, other));
    }
  }
  return ids;
}

/** For each hub that holds an end of these facts, the names of those ends. */
export function behindHubs(scene: Scene, facts: Fact[]): Map<string, string> {
  const names = new Map<string, Set<string>>();
  for (const end of facts.flatMap((fact) => [subjectOf(fact), objectOf(fact)])) {
    const id = scene.shownAs.get(end.id);
    if (id && id !== end.id) names.set(id, (names.get(id) ?? new Set<string>()).add(end.label));
  }
  return new Map([...names].map(([id, labels]) => [id, [...labels].join(", ")]));
}

/** A node, its edges and its neighbours. */
export function around(scene: Scene, id: string): Set<string> {
  const edges = [...scene.edges.values()].filter((edge) => edge.source === id || edge.target === id);
  return new Set([id, ...edges.flatMap((edge) => [edge.id, edge.source, edge.target])]);
}
