import { forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { isProminent, labelWidth, radiusOf } from "./looks";
import { prominence, type Scene, type SceneEdge, type SceneNode } from "./scene";

export interface Point {
  x: number;
  y: number;
}

interface Body extends Point {
  node: SceneNode;
  vx?: number;
  vy?: number;
  fx?: number;
  fy?: number;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function lengthOf({ role, relations }: SceneEdge): number {
  if (role === "offered" || role === "discarded") return 92;
  const label = Math.min(relations.join(", ").length * 6, 130);
  return role === "path" ? 110 + label : 66 + label;
}

/** Places each scene near the one before it, so that the picture grows and is not dealt anew. */
export class Layout {
  private places = new Map<string, Point>();
  private pinned = new Map<string, Point>();

  pin(id: string, point: Point): void {
    this.pinned.set(id, point);
    this.places.set(id, point);
  }

  /** `aspect` is the width of the room over its height. */
  arrange(scene: Scene, aspect: number): Map<string, Point> {
    const bodies = new Map<string, Body>();
    for (const node of scene.nodes.values()) {
      const [place, pin] = [this.places.get(node.id), this.pinned.get(node.id)];
      if (place) bodies.set(node.id, { node, x: place.x, y: place.y, fx: pin?.x, fy: pin?.y });
    }
    const edges = [...scene.edges.values()];
    while (bodies.size < scene.nodes.size) {
      if (sprout(scene, edges, bodies)) relax(bodies, edges, aspect, 25);
      else plant(scene, bodies);
    }
    relax(bodies, edges, aspect, 160);
    this.places = new Map([...bodies].map(([id, { x, y }]) => [id, { x, y }]));
    return this.places;
  }
}

/** Places the most prominent node that is joined to nothing placed. */
function plant(scene: Scene, bodies: Map<string, Body>): void {
  const node = [...scene.nodes.values()]
    .filter(({ id }) => !bodies.has(id))
    .reduce((best, next) => (prominence(next.role) > prominence(best.role) ? next : best));
  const [distance, angle] = [90 * Math.sqrt(bodies.size), GOLDEN_ANGLE * bodies.size];
  bodies.set(node.id, { node, x: distance * Math.cos(angle), y: distance * Math.sin(angle) });
}

/** Fans new neighbours out from each placed node, away from its old ones. */
function sprout(scene: Scene, edges: SceneEdge[], bodies: Map<string, Body>): boolean {
  const before = bodies.size;
  for (const [id, parent] of [...bodies]) {
    const joined = edges.flatMap((edge) => {
      const node = scene.nodes.get(edge.source === id ? edge.target : edge.target === id ? edge.source : "");
      return node ? [{ node, edge }] : [];
    });
    const old = joined.flatMap(({ node }) => bodies.get(node.id) ?? []);
    // The prominent ones go to the middle of the fan, so that a path runs on in one direction.
    const fresh = joined
      .filter(({ node }) => !bodies.has(node.id))
      .sort((a, b) => prominence(b.edge.role) - prominence(a.edge.role));
    const away = (axis: "x" | "y") => old.reduce((sum, body) => sum + parent[axis] - body[axis], 0);
    const heading = old.length ? Math.atan2(away("y"), away("x")) : -0.6;
    const gap = old.length ? Math.min(0.8, 4 / fresh.length) : (2 * Math.PI) / fresh.length;
    fresh.forEach(({ node, edge }, index) => {
      const angle = heading + gap * Math.ceil(index / 2) * (index % 2 ? 1 : -1);
      const [x, y] = [
        parent.x + lengthOf(edge) * Math.cos(angle),
        parent.y + lengthOf(edge) * Math.sin(angle),
      ];
      bodies.set(node.id, { node, x, y });
    });
  }
  return bodies.size > before;
}

function relax(bodies: Map<string, Body>, edges: SceneEdge[], aspect: number, ticks: number): void {
  const all = [...bodies.values()];
  const links = edges.flatMap((edge) => {
    const [source, target] = [bodies.get(edge.source), bodies.get(edge.target)];
    return source && target ? [{ source, target, edge }] : [];
  });
  const squeeze = Math.min(Math.max(aspect, 0.6), 1.8);
  const springs = forceLink<Body, (typeof links)[number]>(links).distance(({ edge }) => lengthOf(edge));
  const charges = forceManyBody<Body>().strength(({ node }) => (isProminent(node.role) ? -620 : -300));
  forceSimulation(all)
    .stop()
    .alpha(0.5)
    .alphaDecay(0.018)
    .force("links", springs)
    .force("charges", charges)
    .force("x", forceX().strength(0.055 / squeeze))
    .force("y", forceY().strength(0.055 * squeeze))
    .force("labels", keepLabelsApart(all))
    .tick(ticks);
}

/** Labels are wide and low, so nodes collide as boxes and not as circles. */
function keepLabelsApart(bodies: Body[]): () => void {
  const boxes = bodies.map((body) => ({
    body,
    halfWidth: Math.max(labelWidth(body.node.label, body.node.role) / 2, radiusOf(body.node)) + 5,
    halfHeight: radiusOf(body.node) + 16,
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
