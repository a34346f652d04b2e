import type { Answer, Progress, SavedTurn, Step, StreamEvent } from "../api/types";

/** A question and all that has come of it so far. */
export interface Turn {
  key: string;
  /** Missing until the server has accepted the question. */
  id?: number;
  question: string;
  graph: string;
  seeds: string[];
  status: SavedTurn["status"];
  steps: Step[];
  /** What the model is writing, before the answer settles the wording. */
  written: string;
  position?: number;
  progress?: Progress;
  answer?: Answer;
  error?: string;
}

export function advanced(turn: Turn, event: StreamEvent): Turn {
  const next = { ...turn, position: undefined, progress: undefined };
  switch (event.event) {
    case "started":
      return { ...next, id: event.turn };
    case "queued":
      return { ...next, position: event.position };
    case "progress":
      return { ...next, progress: event };
    case "wrote":
      return { ...next, written: turn.written + event.text };
    case "answer":
      return { ...next, status: "answered", answer: event };
    case "error":
      return { ...next, status: event.type === "stopped" ? "stopped" : "failed", error: event.message };
    default:
      return { ...next, steps: [...turn.steps, event] };
  }
}

export function restored({ id, question, graph, seeds, status, events, answer, error }: SavedTurn): Turn {
  const empty: Turn = { key: `saved-${id}`, id, question, graph, seeds, status, steps: [], written: "" };
  return { ...events.reduce(advanced, empty), answer: answer ?? undefined, error: error?.message };
}

/** The turn as it was after its first `count` steps. */
export function rewound(turn: Turn, count: number): Turn {
  return { ...turn, status: "running", steps: turn.steps.slice(0, count), written: "", answer: undefined };
}
