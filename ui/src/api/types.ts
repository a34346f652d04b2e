/** The shapes of src/factwalk/server/schemas.py and src/factwalk/events.py. */

export interface Named {
  id: string;
  label: string;
}

export interface Choices {
  graph: string;
  model: string;
  method: string;
  depth: number;
  width: number;
  strict: boolean;
}

export interface Config {
  version: string;
  graphs: Named[];
  models: Named[];
  methods: string[];
  defaults: Choices;
  strict_locked: boolean;
  limits: { question_length: number; depth: number; width: number };
  research: { sources: Named[]; budget: number } | null;
}

export interface Progress {
  task: string;
  done: number;
  total: number | null;
  unit: string;
}

export interface Status {
  models: {
    id: string;
    state: "idle" | "loading" | "ready" | "failed";
    progress: Progress | null;
    error: string | null;
  }[];
}

export interface Fact {
  subject: string;
  relation: string;
  object: string;
  subject_id: string;
  object_id: string | null;
  qualifiers: Record<string, string>;
}

export interface Overview {
  name: string;
  nodes: number | null;
  edges: number | null;
  properties: number | null;
  types: Record<string, number>;
  relations: Record<string, number>;
  sample: Fact[];
}

export interface Facts {
  relation: string;
  relation_id: string;
  direction: "out" | "in" | "both";
  count: number;
  complete: boolean;
  facts: Fact[];
}

export interface NodeDetails {
  id: string;
  name: string;
  types: string[];
  properties: Facts[];
  relations: Facts[];
  origins: { source: string; lines: number[]; quote: string }[];
}

export interface FactPage {
  facts: Fact[];
  next: number | null;
}

export interface Citation {
  title: string;
  source: string;
  quote: string;
}

export interface Namesakes {
  mention: string;
  total: number;
  choices: { id: string; name: string; types: string[]; description: string; used: boolean }[];
}

export interface Alternative {
  reading: string;
  values: string[];
}

export interface Answer {
  answer: string;
  values: string[];
  grounded: boolean;
  complete: boolean;
  plan: string;
  notes: string[];
  evidence: Fact[];
  citations: Citation[];
  columns: string[];
  rows: (string | null)[][];
  units: string[];
  reading: string;
  query: string | null;
  alternatives: Alternative[];
  usage: { model_calls: number; seconds: number };
  namesakes: Namesakes[];
  conversation: string;
  turn: number;
}

export interface Term {
  id: string | null;
  name: string;
  types: string[];
}

export interface Option {
  text: string;
  count: number | null;
  sample: Fact[];
  score: number | null;
}

export type Step =
  | { event: "linked"; links: { mention: string; terms: Term[] }[] }
  | { event: "offered"; depth: number; options: Option[]; final: boolean }
  | { event: "chosen"; depth: number; options: Option[]; reason: string }
  | { event: "remark"; text: string };

export type StreamEvent =
  | Step
  | { event: "started"; conversation: string; turn: number }
  | { event: "queued"; position: number }
  | ({ event: "progress" } & Progress)
  | { event: "wrote"; text: string }
  | ({ event: "answer" } & Answer)
  | { event: "error"; message: string; type: string };

export interface Ask extends Choices {
  question: string;
  conversation?: string;
  seeds: string[];
  retry: boolean;
  turn?: number;
}

export interface SavedTurn extends Choices {
  id: number;
  question: string;
  seeds: string[];
  status: "running" | "answered" | "failed" | "stopped";
  events: StreamEvent[];
  answer: Answer | null;
  error: { message: string } | null;
}

export interface ConversationSummary {
  id: string;
  title: string;
  updated: string;
}

export interface Conversation extends ConversationSummary {
  turns: SavedTurn[];
}
