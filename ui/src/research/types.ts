/** The shapes of a run, and of the views that src/factwalk/researching gives of one. */

import type { Answer, Citation, RunSummary } from "../api/types";

export type RunKind = RunSummary["kind"];

export interface Run extends RunSummary {
  view: Tree | Matrix | ConceptMap | null;
}

export function isActive({ status }: RunSummary): boolean {
  return status === "waiting" || status === "running";
}

interface Remarks {
  /** False when the budget ran out first. */
  complete?: boolean;
  notes?: string[];
  skipped?: { source: string; reason: string }[];
}

export interface Question {
  id: string;
  parent: string | null;
  question: string;
  status: "waiting" | "open" | "explored" | "answered" | "unanswered" | "merged";
  answer: string | null;
  same_as: string | null;
  citations: Citation[];
  read: string[];
}

export interface Tree extends Remarks {
  kind: "research";
  budget: { done: number; total: number };
  nodes: Question[];
  answer: Answer | null;
}

export interface Cell {
  solution: string;
  feature: string;
  value: string | null;
  citations: Citation[];
  others: { value: string; citations: Citation[] }[];
}

export interface Matrix extends Remarks {
  kind: "matrix";
  solutions: string[];
  features: string[];
  cells: Cell[];
}

export interface Link {
  source: string;
  target: string;
  relation?: string;
  citations: Citation[];
}

export interface ConceptMap extends Remarks {
  kind: "map";
  concepts: {
    id: string;
    name: string;
    weight: number;
    documents: string[];
    aliases: string[];
    citations: Citation[];
  }[];
  links: Link[];
  documents: { id: string; title: string; source: string; round: number; concepts: string[] }[];
  references: Link[];
}
