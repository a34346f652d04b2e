import type { Point } from "./forces";
import { radiusOf, ZOOM } from "./looks";
import { prominence, type Scene } from "./scene";

const CLEARLY_NEARER = 5;

interface Box extends Point {
  width: number;
  height: number;
}

export interface Frame {
  width: number;
  height: number;
  zoom: number;
  /** Where each node is on the screen. */
  points: Map<string, Point>;
}

function overlap(one: Box, other: Box): boolean {
  return (
    Math.abs(one.x - other.x) * 2 < one.width + other.width &&
    Math.abs(one.y - other.y) * 2 < one.height + other.height
  );
}

/** From a box to the rim of a dot. */
function distance(box: Box, dot: Box): number {
  const along = (axis: "x" | "y", size: number) => Math.max(0, Math.abs(box[axis] - dot[axis]) - size / 2);
  return Math.hypot(along("x", box.width), along("y", box.height)) - dot.width / 2;
}

/** The title, the legend and the buttons that lie over the canvas. */
function controlsOver(layer: HTMLElement): Box[] {
  const origin = layer.getBoundingClientRect();
  const controls =
    layer.closest(".picture")?.querySelectorAll("header, header :is(h2 > *, button), .legend, .zoom") ?? [];
  return [...controls]
    .filter((control) => !control.matches("header") || getComputedStyle(control).backgroundImage !== "none")
    .map((control) => control.getBoundingClientRect())
    .filter(({ width }) => width)
    .map(({ x, y, width, height }) => ({
      x: x + width / 2 - origin.x,
      y: y + height / 2 - origin.y,
      width,
      height,
    }));
}

/**
 * Lays the labels over the canvas, the most prominent first, and hides those for which there is no room.
 * They are HTML, so that every script that the browser can write is shown, and no font is fetched for it.
 */
export class Labels {
  private slots = new WeakMap<HTMLElement, number>();

  /** While things move, a label keeps its side of the node if it can. */
  place(layer: HTMLElement, scene: Scene, frame: Frame, moving: boolean): void {
    const controls = controlsOver(layer);
    const taken = [...controls];
    const dots = new Map<string, Box>();
    // A label covers a discarded node only for want of another place.
    const faint: Box[] = [];
    for (const [id, point] of frame.points) {
      const node = scene.nodes.get(id);
      const side = node ? 2 * radiusOf(node) * frame.zoom : 0;
      const dot = { ...point, width: side, height: side };
      dots.set(id, dot);
      (node?.role === "discarded" ? faint : taken).push(dot);
    }
    const solid = [...dots.values()].filter((dot) => !faint.includes(dot));
    const labels = [...layer.querySelectorAll<HTMLElement>("[data-of]")].map((element) => {
      const id = element.dataset.of ?? "";
      const [node, edge] = [scene.nodes.get(id), scene.edges.get(id)];
      const rank = prominence((node ?? edge)?.role ?? "discarded") - (edge ? 0.5 : 0);
      const size = { width: element.offsetWidth, height: element.offsetHeight };
      const lit = element.dataset.light === "lit";
      const trivial = node?.role === "discarded" && !node.hub && !lit && frame.zoom < ZOOM.legible;
      return { element, id, size, trivial, rank: rank + (lit ? 100 : 0) };
    });

    for (const { element, id, size, trivial } of labels.sort((a, b) => b.rank - a.rank)) {
      const onDot = element.classList.contains("count");
      const spots = onDot ? [frame.points.get(id) ?? []].flat() : spotsFor(id, size, scene, frame);
      const boxes = spots.map((spot) => ({ ...spot, ...size }));
      const own = dots.get(id);
      // Beside a nearer dot, it would be taken for that one's name.
      const misleads = (box: Box, others: Box[]) =>
        own && others.some((dot) => dot !== own && distance(box, dot) < distance(box, own) + CLEARLY_NEARER);
      const fits = (box?: Box) =>
        box &&
        !trivial &&
        inside(box, frame) &&
        !taken.some((other) => overlap(box, other)) &&
        !misleads(box, solid);
      const last = this.slots.get(element) ?? -1;
      const clear = boxes.findIndex(
        (box) => fits(box) && !faint.some((other) => overlap(box, other)) && !misleads(box, faint),
      );
      const slot = onDot
        ? boxes.findIndex((box) => !controls.some((control) => overlap(box, control)))
        : moving && fits(boxes[last])
          ? last
          : clear >= 0
            ? clear
            : boxes.findIndex(fits);
      const box = boxes[slot] ?? boxes[0];
      this.slots.set(element, slot);
      element.toggleAttribute("data-placed", !!box && slot >= 0);
      if (!box) continue;
      if (slot >= 0 && !onDot) taken.push(box);
      const scale = onDot ? ` scale(${frame.zoom})` : "";
      const [left, top] = [Math.round(box.x - box.width / 2), Math.round(box.y - box.height / 2)];
      element.style.transform = `translate(${left}px, ${top}px)${scale}`;
    }
  }
}

function inside({ x, y, width, height }: Box, frame: Frame): boolean {
  return x >= width / 2 && x <= frame.width - width / 2 && y >= height / 2 && y <= frame.height - height / 2;
}

/** The middles that a label may have, best first. */
function spotsFor(
  id: string,
  size: Omit<Box, keyof Point>,
  scene: Scene,
  { points, zoom, width, height }: Frame,
): Point[] {
  const edge = scene.edges.get(id);
  if (edge) {
    const [from, to] = [points.get(edge.source), points.get(edge.target)];
    if (!from || !to) return [];
    return [0.5, 0.6, 0.4, 0.68, 0.32].map((t) => ({
      x: from.x + (to.x - from.x) * t,
      y: from.y + (to.y - from.y) * t,
    }));
  }
  const [node, point] = [scene.nodes.get(id), points.get(id)];
  if (!node || !point) return [];
  const gap = radiusOf(node) * zoom + (node.role === "seed" || node.role === "answer" ? 7 : 3);
  const [dx, dy] = [gap + size.width / 2, gap + size.height / 2];
  const [below, above] = [dy, -dy].map((step) => ({ x: point.x, y: point.y + step })) as [Point, Point];

  // It prefers the side that its most prominent edges leave free.
  let downward = 0;
  for (const { source, target, role } of scene.edges.values()) {
    const other = points.get(source === id ? target : target === id ? source : "");
    if (other)
      downward += Math.sin(Math.atan2(other.y - point.y, other.x - point.x)) ** 3 * 2 ** prominence(role);
  }
  const sides = downward > 0.3 ? [above, below] : [below, above];
  const shifted = sides.flatMap(({ x, y }) => [1, -1].map((way) => ({ x: x + (way * size.width) / 3, y })));
  const beside = [dx, -dx].map((step) => ({ x: point.x + step, y: point.y }));
  // At the rim of a narrow picture, only a label that is pushed inwards fits.
  const inward = sides.map(({ x, y }) => ({
    x: Math.max(size.width / 2, Math.min(x, width - size.width / 2)),
    y,
  }));
  const visible = point.x >= 0 && point.x <= width && point.y >= 0 && point.y <= height;
  return visible ? [...sides, ...beside, ...shifted, ...inward] : [];
}
