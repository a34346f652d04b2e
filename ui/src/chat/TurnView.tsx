import { Play, RotateCcw, Waypoints } from "lucide-react";
import type { Alternative, Answer } from "../api/types";
import { CopyButton } from "../parts/CopyButton";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { say } from "../parts/phrases";
import { ProgressBar } from "../parts/ProgressBar";
import { counted } from "../parts/words";
import type { Turn } from "../state/turn";
import { AnswerCard, footing } from "./AnswerCard";
import { NamesakeChoice } from "./NamesakeChoice";
import type { Point } from "./pointing";
import { Rating } from "./Rating";
import { Steps } from "./Steps";

interface Props {
  turn: Turn;
  /** The reading whose number the question is. */
  picked?: Alternative;
  visitor: boolean;
  replaying: boolean;
  /** Whether the graph shows this turn. */
  drawn: boolean;
  latest: boolean;
  busy: boolean;
  point: Point;
  onPick?: (number: number) => void;
  onDraw: () => void;
  onReplay: () => void;
  onAskAgain: (seeds: string[]) => void;
}

function asText(whole: Answer): string {
  const { answer, grounded, plan, notes, evidence, citations } = whole;
  if (footing(whole) === "talk") return answer;
  const facts = evidence.map(({ subject, relation, object }) => `- ${subject} → ${relation} → ${object}`);
  const quotes = citations.map(({ quote, title }, index) => `[${index + 1}] “${quote}” (${title})`);
  const parts = [answer, grounded ? "" : "This answer is not grounded in the graph.", notes.join("\n")];
  return [...parts, plan && `Plan: ${plan}`, facts.join("\n"), quotes.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export function TurnView({
  turn,
  picked,
  visitor,
  replaying,
  drawn,
  latest,
  busy,
  point,
  onPick,
  onDraw,
  onReplay,
  onAskAgain,
}: Props) {
  const { question, status, answer, seeds } = turn;
  const restated = answer?.restated || turn.restated;
  return (
    <article className="turn" aria-busy={status === "running"}>
      <h2 className="question" dir="auto">
        {picked ? picked.reading : question}
      </h2>
      {restated && restated !== question && !picked && (
        <p className="restated">
          {say("Taken as:")} <bdi>{restated}</bdi>
        </p>
      )}
      {status === "running" && <Working turn={turn} visitor={visitor} />}
      {answer && <AnswerCard answer={answer} visitor={visitor} point={point} onPick={onPick} />}
      {answer?.namesakes.map((namesakes, index) => (
        <NamesakeChoice
          key={index}
          namesakes={namesakes}
          disabled={busy}
          onChoose={(id) =>
            onAskAgain([...seeds.filter((seed) => !namesakes.choices.some((one) => one.id === seed)), id])
          }
        />
      ))}
      {status === "stopped" && <p className="stopped">{say("Stopped before an answer.")}</p>}
      {status === "failed" && <Failure message={turn.error ?? "No answer came."} />}
      {(status !== "running" || replaying) && (
        <footer className="actions">
          {answer && <CopyButton text={() => asText(answer)} />}
          {answer && <Rating answer={answer} rating={turn.rating} />}
          {/* A number means its reading only straight after the unsure answer. */}
          {(latest || !picked) && (
            <button
              className={answer || replaying ? "icon-button" : "button"}
              title={say("Retry")}
              disabled={busy}
              onClick={() => onAskAgain(seeds)}
            >
              <RotateCcw /> <span className={answer || replaying ? "unseen" : undefined}>{say("Retry")}</span>
            </button>
          )}
          {!visitor && (turn.steps.length > 0 || replaying) && (
            <IconButton icon={Play} label="Replay the walk" disabled={busy} onClick={onReplay} />
          )}
          {!visitor && !drawn && <IconButton icon={Waypoints} label="Show in the graph" onClick={onDraw} />}
          {!visitor && answer && (
            <small>{`${answer.usage.seconds.toFixed(1)} s · ${counted(answer.usage.model_calls, "model call")}`}</small>
          )}
        </footer>
      )}
      <Steps turn={turn} latest={latest} visitor={visitor} point={point} />
    </article>
  );
}

function Working({ turn: { progress, position, written, steps }, visitor }: Pick<Props, "turn" | "visitor">) {
  if (progress && !visitor) return <ProgressBar progress={progress} />;
  const last = steps.at(-1);
  const choosing = last?.event === "offered" && last.final;
  const doing = written
    ? "Writing"
    : choosing
      ? "The model is choosing"
      : last
        ? "Walking"
        : "Reading the question";
  return (
    <>
      {written && !visitor && (
        <p className="draft" dir="auto">
          {written}
        </p>
      )}
      <p className="working">
        <i />{" "}
        {position ? say("Waiting: number {} in the queue", position) : visitor ? say("Looking it up") : doing}
      </p>
    </>
  );
}
