/** The shapes that src/factwalk/server/routes/task_runs.py gives. */

export interface TaskRunSummary {
  id: string;
  kind: string;
  title: string;
  state: "running" | "complete" | "incomplete" | "waiting" | "stopped" | "interrupted";
}

export interface TaskRuns {
  available: boolean;
  runs: TaskRunSummary[];
}

export interface UnitName {
  task: string;
  key: string;
}

export interface Request extends UnitName {
  id: number;
  question: string;
  /** What a reply looks like, in words. */
  form: string;
  schema: { type?: string; enum?: unknown[] };
}

export interface RunNode {
  id: string;
  name: string;
  types: string[];
  properties: Record<string, string>;
  units: UnitName[];
}

export interface TaskRun extends TaskRunSummary {
  summary: string;
  tasks: { name: string; done: number; failed: number }[];
  requests: Request[];
  units: (UnitName & { attempts: number; error: string | null })[];
  node_count: number;
  nodes: RunNode[];
  edges: { source: string; relation: string; target: string }[];
}

export interface Call {
  attempt: number;
  kind: "model" | "tool" | "person";
  name: string;
  /** A model's messages, or else the arguments. */
  input: unknown;
  output: string;
  error: string | null;
  depth: number;
  seconds: number;
  input_tokens: number;
  output_tokens: number;
}
