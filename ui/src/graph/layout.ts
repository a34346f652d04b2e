import { type Body, lengthOf, type Point, relax } from "./forces";
import { prominence, type Scene, type SceneEdge } from "./scene";

const FEW = 8;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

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
    for (const id of this.pinned.keys()) if (!scene.nodes.has(id)) this.pinned.delete(id);
    const bodies = new Map<string, Body>();
    for (const node of scene.nodes.values()) {
      const [place, pin] = [this.places.get(node.id), this.pinned.get(node.id)];
      if (place) bodies.set(node.id, { node, x: place.x, y: place.y, fx: pin?.x, fy: pin?.y });
    }
    const edges = [...scene.edges.values()];
    while (bodies.size < scene.nodes.size) {
      if (sprout(scene, edges, bodies)) relax(bodies, edges, aspect, "roughly");
      else plant(scene, bodies);
    }
    relax(bodies, edges, aspect, "roughly");
    if (bodies.size > FEW && !this.pinned.size) turnToFit([...bodies.values()], aspect);
    relax(bodies, edges, aspect, "neatly");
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

/** Turns the picture about its middle, if it then fills the room much better. */
function turnToFit(bodies: Body[], aspect: number): void {
  const turned = (angle: number) =>
    bodies.map(({ x, y }) => ({
      x: x * Math.cos(angle) - y * Math.sin(angle),
      y: x * Math.sin(angle) + y * Math.cos(angle),
    }));
  const span = (values: number[]) => Math.max(...values) - Math.min(...values);
  const extent = (points: Point[]) =>
    Math.max(span(points.map(({ x }) => x)) / aspect, span(points.map(({ y }) => y)));
  const best = [1, -1, 2, -2, 3, -3, 4]
    .map((eighth) => turned((eighth * Math.PI) / 8))
    .reduce((one, other) => (extent(other) < extent(one) ? other : one));
  if (extent(best) < 0.8 * extent(bodies)) bodies.forEach((body, index) => Object.assign(body, best[index]));
}
