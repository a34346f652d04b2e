import { ListTree, Share2, Table2 } from "lucide-react";
import type { RunSummary } from "../api/types";

export const KINDS = {
  tree: {
    icon: ListTree,
    name: "Question tree",
    formats: ["html", "md"],
    purpose: "Splits a hard question into smaller ones, and answers with citations.",
    input: "Question",
    budget: "questions to look up",
  },
  matrix: {
    icon: Table2,
    name: "Feature matrix",
    formats: ["html", "md", "csv", "xlsx"],
    purpose: "Finds the solutions to a problem, and compares their features.",
    input: "Topic",
    budget: "units of work",
  },
  map: {
    icon: Share2,
    name: "Concept map",
    formats: ["html", "md"],
    purpose: "Charts a subject’s concepts, and the documents that cite each other.",
    input: "Topic",
    budget: "units of work",
  },
} as const;

export type RunKind = RunSummary["kind"];

export function isActive({ status }: RunSummary): boolean {
  return status === "waiting" || status === "running";
}
