import type { Alternative, Answer, Progress, SavedTurn, Step, StreamEvent } from "../api/types";

/** A question and all that has come of it so far. */
export interface Turn {
  key: string;
  /** Missing until the server has accepted the question. */
  id?: number;
  /** The turn whose place it is to take. */
  replaces?: number;
  question: string;
  restated?: string;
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
  rating?: SavedTurn["rating"];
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
    case "restated":
      return { ...next, restated: event.question };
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

export function restored({
  id,
  question,
  graph,
  seeds,
  status,
  events,
  answer,
  error,
  rating,
}: SavedTurn): Turn {
  const empty: Turn = {
    key: `saved-${id}`,
    id,
    question,
    graph,
    seeds,
    status,
    rating,
    steps: [],
    written: "",
  };
  return {
    ...(events as StreamEvent[]).reduce(advanced, empty),
    answer: answer ?? undefined,
    error: error?.message,
  };
}

const PICK = /^([1-9])[.)]?$/;
/** As many answers as a method is told of. */
const REMEMBERED = 4;

/** The turn whose readings a number would pick, after these turns. Other picks may lie between. */
export function offering(turns: Turn[]): Turn | undefined {
  const answered = turns.filter(({ answer }) => answer).slice(-REMEMBERED);
  return answered.findLast(({ question }) => !PICK.test(question));
}

export function pickedBy(turn: Turn, turns: Turn[]): Alternative | undefined {
  const number = Number(PICK.exec(turn.question)?.[1]);
  return offering(turns.slice(0, turns.indexOf(turn)))?.answer?.alternatives[number - 1];
}

/** The turn as it was after its first `count` steps. */
export function rewound(turn: Turn, count: number): Turn {
  return { ...turn, status: "running", steps: turn.steps.slice(0, count), written: "", answer: undefined };
}
