import { Play, RotateCcw, Waypoints } from "lucide-react";
import type { Answer } from "../api/types";
import { CopyButton } from "../parts/CopyButton";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { ProgressBar } from "../parts/ProgressBar";
import { counted } from "../parts/words";
import type { Turn } from "../state/turn";
import { AnswerCard } from "./AnswerCard";
import { NamesakeChoice } from "./NamesakeChoice";
import type { Point } from "./pointing";
import { Steps } from "./Steps";

interface Props {
  turn: Turn;
  /** Whether the graph shows this turn. */
  drawn: boolean;
  latest: boolean;
  busy: boolean;
  point: Point;
  onDraw: () => void;
  onReplay: () => void;
  onAskAgain: (seeds: string[]) => void;
}

function asText({ answer, grounded, plan, notes, evidence, citations }: Answer): string {
  const facts = evidence.map(({ subject, relation, object }) => `- ${subject} → ${relation} → ${object}`);
  const quotes = citations.map(({ quote, title }, index) => `[${index + 1}] “${quote}” (${title})`);
  const parts = [answer, grounded ? "" : "This answer is not grounded in the graph.", notes.join("\n")];
  return [...parts, plan && `Plan: ${plan}`, facts.join("\n"), quotes.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export function TurnView({ turn, drawn, latest, busy, point, onDraw, onReplay, onAskAgain }: Props) {
  const { question, status, answer, seeds } = turn;
  return (
    <article className="turn" aria-busy={status === "running"}>
      <h2 className="question" dir="auto">
        {question}
      </h2>

      {status === "running" && <Working turn={turn} />}
      {answer && <AnswerCard answer={answer} point={point} />}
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
      {status === "stopped" && <p className="stopped">Stopped before an answer.</p>}
      {status === "failed" && <Failure message={turn.error ?? "No answer came."} />}
      {status !== "running" && (
        <footer className="actions">
          {answer && <CopyButton text={() => asText(answer)} />}
          <button
            className={answer ? "icon-button" : "button"}
            title="Retry"
            disabled={busy}
            onClick={() => onAskAgain(seeds)}
          >
            <RotateCcw /> <span className={answer && "unseen"}>Retry</span>
          </button>
          {turn.steps.length > 0 && (
            <IconButton icon={Play} label="Replay the walk" disabled={busy} onClick={onReplay} />
          )}
          {!drawn && <IconButton icon={Waypoints} label="Show in the graph" onClick={onDraw} />}
          {answer && (
            <small>{`${answer.usage.seconds.toFixed(1)} s · ${counted(answer.usage.model_calls, "model call")}`}</small>
          )}
        </footer>
      )}
      <Steps turn={turn} latest={latest} point={point} />
    </article>
  );
}

function Working({ turn: { progress, position, written, steps } }: { turn: Turn }) {
  if (progress) return <ProgressBar progress={progress} />;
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
      {written && (
        <p className="draft" dir="auto">
          {written}
        </p>
      )}
      <p className="working">
        <i /> {position ? `Waiting for the model: number ${position} in the queue` : doing}
      </p>
    </>
  );
}
