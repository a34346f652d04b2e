import type { Option, Prompted, Step } from "../api/types";

/** An offer together with the choice that was made from it. Either can be missing. */
export interface Round {
  event: "round";
  depth: number;
  final: boolean;
  offered: boolean;
  chosen?: Option[];
  /** What was offered and not chosen, or not yet. */
  others: Option[];
  reason: string;
}

export type Stage =
  Round | { event: "calls"; calls: Prompted[] } | Extract<Step, { event: "linked" | "remark" }>;

function distinct(options: Option[]): Option[] {
  return options.filter((option, index) => options.findIndex(({ text }) => text === option.text) === index);
}

export function stagesOf(steps: Step[]): Stage[] {
  const stages: Stage[] = [];
  for (const step of steps) {
    if (step.event === "offered") {
      const { depth, final, options } = step;
      stages.push({ event: "round", depth, final, offered: true, others: distinct(options), reason: "" });
    } else if (step.event === "chosen") {
      const last = stages.findLast((stage) => stage.event === "round");
      const round: Round =
        last && !last.chosen
          ? last
          : { event: "round", depth: step.depth, final: false, offered: false, others: [], reason: "" };
      if (round !== last) stages.push(round);
      round.chosen = distinct(step.options);
      round.others = round.others.filter(({ text }) => !step.options.some((option) => option.text === text));
      round.reason = step.reason;
    } else if (step.event === "prompted") {
      const last = stages.at(-1);
      if (last?.event === "calls") last.calls.push(step);
      else stages.push({ event: "calls", calls: [step] });
    } else {
      stages.push(step);
    }
  }
  return stages;
}
