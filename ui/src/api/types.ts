/** The server's shapes. `npm run types` makes schema.d.ts from its OpenAPI document, which lacks only the events. */

import type { components } from "./schema";

type Schemas = components["schemas"];

export type Alternative = Schemas["Alternative"];
export type Answer = Schemas["Answer"];
export type Asked = Schemas["Asked"];
export type Choices = Schemas["Choices"];
export type Citation = Schemas["Citation"];
export type Config = Schemas["Config"];
export type Conversation = Schemas["Conversation"];
export type ConversationSummary = Schemas["ConversationSummary"];
export type Correction = Schemas["Correction"];
export type Entry = Schemas["Entry"];
export type Fact = Schemas["Fact"];
export type FactPage = Schemas["FactPage"];
export type Facts = Schemas["Facts"];
export type Lesson = Schemas["Lesson"];
export type Named = Schemas["Named"];
export type Namesakes = Schemas["Namesakes"];
export type NodeDetails = Schemas["NodeDetails"];
export type Overview = Schemas["Overview"];
export type Problem = Schemas["Refusal"];
export type Progress = Schemas["Progress"];
export type Questions = Schemas["Questions"];
export type RunSummary = Schemas["RunSummary"];
export type SavedTurn = Schemas["Turn"];
export type Status = Schemas["Status"];
export type Upload = Schemas["Upload"];
export type Ask = Partial<Schemas["Ask"]>;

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

export interface Prompted {
  event: "prompted";
  messages: { role: string; content: string }[];
  reply: string;
}

export type Step =
  | { event: "linked"; links: { mention: string; terms: Term[] }[] }
  | { event: "offered"; depth: number; options: Option[]; final: boolean }
  | { event: "chosen"; depth: number; options: Option[]; reason: string }
  | { event: "remark"; text: string }
  | Prompted;

/** What any job sends, ending in its result or an error. */
export type JobEvent<Result> =
  | { event: "queued"; position: number }
  | ({ event: "progress" } & Progress)
  | ({ event: "answer" } & Result)
  | { event: "error"; message: string; type: string };

export type StreamEvent =
  | Step
  | JobEvent<Answer>
  | { event: "started"; conversation: string; turn: number }
  | { event: "restated"; question: string }
  | { event: "wrote"; text: string };
