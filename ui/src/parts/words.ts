import type { Fact } from "../api/types";

export function number(value: number): string {
  return value.toLocaleString("en");
}

/** 12,345 as "12K", for where there is little room. */
export function shortNumber(value: number): string {
  return value.toLocaleString("en", { notation: "compact" });
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function qualifiersOf(fact: Fact): string {
  return Object.entries(fact.qualifiers)
    .map(([key, value]) => `${key}: ${value}`)
    .join(" · ");
}
