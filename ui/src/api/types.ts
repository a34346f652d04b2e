/** The server's shapes. `npm run types` makes schema.d.ts from its OpenAPI document. */

import type { components } from "./schema";

type Schemas = components["schemas"];

export type Alternative = Schemas["Alternative"];
export type Answer = Schemas["Answer"];
export type Asked = Schemas["Asked"];
export type Call = Schemas["Call"];
export type Choices = Schemas["Choices"];
export type Citation = Schemas["Citation"];
export type ConceptMap = Schemas["RunMap"];
export type Config = Schemas["Config"];
export type Conversation = Schemas["Conversation"];
export type ConversationSummary = Schemas["ConversationSummary"];
export type Correction = Schemas["Correction"];
export type Entry = Schemas["Entry"];
export type Fact = Schemas["Fact"];
export type FactPage = Schemas["FactPage"];
export type Facts = Schemas["Facts"];
export type Lesson = Schemas["Lesson"];
export type Matrix = Schemas["RunMatrix"];
export type Named = Schemas["Named"];
export type Namesakes = Schemas["Namesakes"];
export type NodeDetails = Schemas["NodeDetails"];
export type Option = Schemas["Option"];
export type Overview = Schemas["Overview"];
export type Problem = Schemas["Refusal"];
export type Progress = Schemas["Progress"];
export type Prompted = Schemas["Prompted"];
export type Questions = Schemas["Questions"];
export type Request = Schemas["OpenRequest"];
export type Run = Schemas["Run"];
export type RunNode = Schemas["RunNode"];
export type RunSummary = Schemas["RunSummary"];
export type SavedTurn = Schemas["Turn"];
export type Status = Schemas["Status"];
export type TaskRun = Schemas["TaskRun"];
export type TaskRuns = Schemas["TaskRuns"];
export type Term = Schemas["Term"];
export type Tree = Schemas["RunTree"];
export type TreeAnswer = Schemas["TreeAnswer"];
export type TreeNode = Schemas["TreeNode"];
export type UnitName = Schemas["UnitName"];
export type Upload = Schemas["Upload"];
export type Ask = Partial<Schemas["Ask"]>;

export type Step = Schemas["Linked" | "Offered" | "Chosen" | "Remark" | "Prompted"];

/** What any job sends, ending in its result or an error. */
export type JobEvent<Result> =
  | { event: "queued"; position: number }
  | ({ event: "progress" } & Progress)
  | ({ event: "answer" } & Result)
  | { event: "error"; message: string; type: string };

export type StreamEvent =
  SavedTurn["events"][number] | JobEvent<Answer> | { event: "started"; conversation: string; turn: number };
