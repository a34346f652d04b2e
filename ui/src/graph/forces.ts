import { forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { isProminent, labelHeight, labelWidth, radiusOf } from "./looks";
import type { SceneEdge, SceneNode } from "./scene";

export interface Point {
  x: number;
  y: number;
}

export interface Body extends Point {
  node: SceneNode;
  vx?: number;
  vy?: number;
  fx?: number;
  fy?: number;
}

export function lengthOf({ role, relations }: SceneEdge): number {
  if (role === "offered" || role === "discarded") return 92;
  const label = Math.min(relations.join(", ").length * 6, 130);
  return role === "path" ? 110 + Math.max(label, 65) : 66 + label;
}

export function relax(
  bodies: Map<string, Body>,
  edges: SceneEdge[],
  aspect: number,
  how: "roughly" | "neatly",
): void {
  const all = [...bodies.values()];
  const links = edges.flatMap((edge) => {
    const [source, target] = [bodies.get(edge.source), bodies.get(edge.target)];
    return source && target ? [{ source, target, edge }] : [];
  });
  const joined = new Set(links.flatMap(({ source, target }) => [source, target]));
  // Nothing else keeps a lone node from drifting far off.
  const pull = (body: Body) => (joined.has(body) ? 0.055 : 0.13);
  // A dense graph needs longer edges.
  const slack = Math.min(Math.max(Math.sqrt(links.length / all.length), 1), 1.8);
  const squeeze = Math.min(Math.max(aspect, 0.6), 1.8);
  const springs = forceLink<Body, (typeof links)[number]>(links).distance(
    ({ edge }) => lengthOf(edge) * slack,
  );
  const charges = forceManyBody<Body>().strength(({ node }) => (isProminent(node.role) ? -620 : -300));
  const simulation = forceSimulation(all)
    .stop()
    .alpha(0.55)
    .alphaDecay(0.015)
    .force("links", springs)
    .force("charges", charges)
    .force(
      "x",
      forceX<Body>().strength((body) => pull(body) / squeeze),
    )
    .force(
      "y",
      forceY<Body>().strength((body) => pull(body) * squeeze),
    )
    .tick(50);
  // These come last, since they stop nodes from passing each other to untangle.
  if (how === "neatly")
    simulation.force("labels", keepLabelsApart(all)).force("edges", keepOffEdges(all, links)).tick(130);
}

/** Labels are wide and low, so nodes collide as boxes and not as circles. */
function keepLabelsApart(bodies: Body[]): () => void {
  const boxes = bodies.map((body) => ({
    body,
    halfWidth: Math.max(labelWidth(body.node.label, body.node.role) / 2, radiusOf(body.node)) + 5,
    halfHeight: radiusOf(body.node) + 7 + labelHeight(body.node.label, body.node.role) / 2,
  }));
  return () => {
    for (const one of boxes) {
      for (const other of boxes) {
        if (other === one) break;
        const [dx, dy] = [other.body.x - one.body.x, other.body.y - one.body.y];
        const overlapX = one.halfWidth + other.halfWidth - Math.abs(dx);
        const overlapY = one.halfHeight + other.halfHeight - Math.abs(dy);
        if (overlapX <= 0 || overlapY <= 0) continue;
        const speed = overlapX < overlapY ? "vx" : "vy";
        const push =
          0.2 * (speed === "vx" ? overlapX * (Math.sign(dx) || 1) : overlapY * (Math.sign(dy) || 1));
        one.body[speed] = (one.body[speed] ?? 0) - push;
        other.body[speed] = (other.body[speed] ?? 0) + push;
      }
    }
  };
}

/** A node that lay on an edge would seem to be part of it. */
function keepOffEdges(bodies: Body[], links: { source: Body; target: Body; edge: SceneEdge }[]): () => void {
  return () => {
    for (const { source, target, edge } of links) {
      const [dx, dy] = [target.x - source.x, target.y - source.y];
      const length = Math.hypot(dx, dy) || 1;
      const clearance = edge.role === "offered" || edge.role === "discarded" ? 22 : 42;
      for (const body of bodies) {
        const along = ((body.x - source.x) * dx + (body.y - source.y) * dy) / length ** 2;
        const aside = ((body.y - source.y) * dx - (body.x - source.x) * dy) / length;
        if (along < 0.1 || along > 0.9 || Math.abs(aside) > clearance) continue;
        const push = (0.12 * (clearance - Math.abs(aside)) * (Math.sign(aside) || 1)) / length;
        for (const [pushed, share] of [
          [body, 1],
          [source, along - 1],
          [target, -along],
        ] as const) {
          pushed.vx = (pushed.vx ?? 0) - dy * push * share;
          pushed.vy = (pushed.vy ?? 0) + dx * push * share;
        }
      }
    }
  };
}
