import type { Role, SceneNode } from "./scene";

export const ZOOM = { least: 0.15, legible: 0.68, fitted: 1.2, most: 3 };

/** Sizes are in pixels, at a zoom of one. */
const RADII: Record<Role, number> = {
  seed: 11,
  answer: 11,
  path: 8,
  neighbour: 6,
  explored: 6,
  offered: 5,
  discarded: 4,
};

export const ROLE_NAMES: Record<Role, string> = {
  seed: "Start",
  answer: "Answer",
  path: "Answer’s path",
  neighbour: "Opened",
  explored: "Explored",
  offered: "Offered",
  discarded: "Discarded",
};

export function radiusOf({ role, hub }: SceneNode): number {
  return hub ? (role === "answer" || role === "path" ? 21 : 15) : RADII[role];
}

export function isProminent(role: Role): boolean {
  return role === "seed" || role === "answer" || role === "path";
}

/** About how high a label is. A long, prominent one takes two lines. */
export function labelHeight(text: string, role: Role): number {
  return isProminent(role) && text.length > 22 ? 36 : 18;
}

/** About how wide a label is. The style sheet cuts longer ones. */
export function labelWidth(text: string, role: Role): number {
  return isProminent(role) ? Math.min(text.length * 7.4 + 8, 170) : Math.min(text.length * 6.2 + 6, 140);
}
