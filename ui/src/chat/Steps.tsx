import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Option, Prompted } from "../api/types";
import { Messages } from "../parts/Messages";
import { Paged } from "../parts/Paged";
import { say } from "../parts/phrases";
import { counted, number } from "../parts/words";
import { type Round, type Stage, stagesOf } from "../state/rounds";
import type { Turn } from "../state/turn";
import { Plan } from "./Plan";
import { type Point, pointing } from "./pointing";

const TERMS_SHOWN = 3;
const OFFERS_SHOWN = 4;
const CALLS_SHOWN = 6;

const sizeOf = ({ chosen = [], others }: Round) => chosen.length + others.length;

interface Props {
  turn: Turn;
  latest: boolean;
  visitor: boolean;
  point: Point;
}

/** How the answer was reached. It folds away once another question has been asked, and is folded for visitors. */
export function Steps({ turn, latest, visitor, point }: Props) {
  const [toggled, setToggled] = useState<boolean>();
  const stages = stagesOf(turn.steps);
  if (!stages.length) return null;
  const open = toggled ?? (!visitor && (latest || turn.status === "running"));
  const options = stages.reduce(
    (sum, stage) => sum + (stage.event === "round" && stage.others.length ? sizeOf(stage) : 0),
    0,
  );
  const summary = [
    counted(stages.length, "step"),
    ...(options ? [`${counted(options, "option")} weighed`] : []),
  ];
  return (
    <div className="steps">
      <button className="disclosure" aria-expanded={open} onClick={() => setToggled(!open)}>
        <ChevronRight /> {visitor ? say("Steps") : summary.join(" · ")}
      </button>
      {open && (
        <ol aria-label="Steps">
          {stages.map((stage, index) => (
            <li key={index} data-stage={stage.event}>
              <StageView stage={stage} point={point} />
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}

function StageView({ stage, point }: { stage: Stage; point: Point }) {
  if (stage.event === "remark") return <p dir="auto">{stage.text}</p>;
  if (stage.event === "round") return <RoundView round={stage} point={point} />;
  if (stage.event === "calls") return <Calls calls={stage.calls} />;
  if (!stage.links.length) return <h4>Found no name of the graph in the question</h4>;
  return (
    <>
      <h4>Linked</h4>
      {stage.links.map(({ mention, terms }, index) => (
        <p key={index} className="linked">
          {terms.some(({ name }) => name !== mention) && <q dir="auto">{mention}</q>}
          {terms.slice(0, TERMS_SHOWN).map(({ name, types }, at) => (
            <span className="term" key={at}>
              <bdi>{name}</bdi> <small>{types[0]}</small>
            </span>
          ))}
          {terms.length > TERMS_SHOWN && <small>and {number(terms.length - TERMS_SHOWN)} more</small>}
        </p>
      ))}
    </>
  );
}

function Calls({ calls }: { calls: Prompted[] }) {
  return (
    <>
      <h4>{counted(calls.length, "prompt")}</h4>
      <Paged items={calls} size={CALLS_SHOWN} what="prompts">
        {(shown, first) =>
          shown.map(({ messages, reply }, index) => (
            <details key={first + index} className="call">
              <summary dir="auto">{reply || "(an empty reply)"}</summary>
              <Messages messages={[...messages, { role: "reply", content: reply }]} />
            </details>
          ))
        }
      </Paged>
    </>
  );
}

function RoundView({ round, point }: { round: Round; point: Point }) {
  const { depth, final, offered, chosen, others, reason } = round;
  const [all, setAll] = useState(false);
  const total = sizeOf(round);
  const shown = all || final ? others : chosen ? [] : others.slice(0, OFFERS_SHOWN);
  const heading = final ? "The model’s choice" : depth && offered ? `Hop ${depth}` : "Chosen";
  const row = (option: Option, fate: string) => (
    <li key={option.text} data-fate={fate} {...pointing(point, option.sample)}>
      <span className="unseen">{fate}: </span>
      <Plan text={option.text} />
      {option.score !== null && <small title="Score">{option.score.toFixed(2)}</small>}
      {option.count !== null && option.count > 1 && <small>{counted(option.count, "fact")}</small>}
    </li>
  );
  return (
    <>
      <h4>
        {heading}
        {others.length > 0 && (
          <span>{chosen ? `kept ${chosen.length} of ${total}` : `${total} offered`}</span>
        )}
      </h4>
      <ul className="options">
        {chosen?.map((option) => row(option, "kept"))}
        {shown.map((option) => row(option, chosen ? "discarded" : "offered"))}
      </ul>
      {(all || shown.length < others.length) && (
        <button className="more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Fewer" : `${number(others.length - shown.length)} ${chosen ? "discarded" : "more"}`}
        </button>
      )}
      {reason && (
        <p className="reason" dir="auto">
          {reason}
        </p>
      )}
    </>
  );
}
