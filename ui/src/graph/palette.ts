import { lightTheme, type Theme as CanvasTheme } from "reagraph";
import type { Theme } from "../state/appearance";
import type { Role } from "./scene";

export interface Palette {
  theme: Theme;
  canvas: CanvasTheme;
  /** A role's colour. At a strength of 0 it has faded into the background. */
  of: (role: Role, strength?: number) => string;
}

/** The canvas takes its colours from the style sheet, where they are written as #rrggbb. */
export function readPalette(theme: Theme): Palette {
  const style = getComputedStyle(document.documentElement);
  const channels = (name: string) => {
    const hex = style.getPropertyValue(`--${name}`).trim().slice(1);
    // The build shortens #ffffff to #fff.
    const long = hex.length === 3 ? hex.replace(/./g, "$&$&") : hex;
    return [0, 2, 4].map((at) => parseInt(long.slice(at, at + 2), 16));
  };
  const ground = channels("canvas");
  const of = (role: Role, strength = 1) => {
    const mixed = channels(role).map((value, at) => value * strength + (ground[at] ?? 0) * (1 - strength));
    return `rgb(${mixed.map(Math.round).join(",")})`;
  };
  const canvas = {
    ...lightTheme,
    canvas: undefined,
    edge: { ...lightTheme.edge, activeFill: of("explored") },
    arrow: { ...lightTheme.arrow, activeFill: of("explored") },
  };
  return { theme, canvas, of };
}
