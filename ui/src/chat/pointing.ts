import type { FocusEvent } from "react";
import type { Fact } from "../api/types";

/** Lights these facts in the graph. With none, the light goes out. */
export type Point = (facts: Fact[]) => void;

/** The props that make an element light its facts, under the mouse, a finger or the keyboard's focus. */
export function pointing(point: Point, facts: Fact[]) {
  if (!facts.length) return {};
  return {
    tabIndex: 0,
    onMouseMove: () => point(facts),
    onMouseLeave: () => point([]),
    onFocus: (event: FocusEvent) => event.target === event.currentTarget && point(facts),
    onBlur: () => point([]),
  };
}
