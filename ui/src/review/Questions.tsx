import { Check, Download, MessageSquare, Pencil, Tag, Undo2 } from "lucide-react";
import { useEffect, useState } from "react";
import { route, send } from "../api/client";
import type { Alternative, Asked, Fact, Questions as Page } from "../api/types";
import { Reading } from "../chat/AnswerCard";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { Notes } from "../parts/Notes";
import { Paged } from "../parts/Paged";
import { counted, number } from "../parts/words";
import { newConversation } from "../state/thread";
import { useAttempt } from "../state/useAttempt";
import { useCurrent } from "../state/useFetched";
import { CorrectionDialog } from "./CorrectionDialog";
import { SynonymDialog } from "./SynonymDialog";

const PAGE = 50;
const LOOK_MILLISECONDS = 10_000;
const KINDS = {
  open: "To look at",
  "thumbed down": "Thumbed down",
  unanswered: "Unanswered",
  unsure: "Unsure",
  "from memory": "From memory",
  failed: "Failed",
  answered: "Answered",
  "small talk": "Small talk",
  all: "All",
};

export function Questions() {
  const [filter, setFilter] = useState({ kind: "open", q: "" });
  const [offset, setOffset] = useState(0);
  const {
    data: fresh,
    error,
    reload,
  } = useCurrent<Page>(route(["questions"], { ...filter, limit: PAGE, offset }));
  // Visitors ask without this page hearing of it.
  useEffect(() => {
    const timer = setInterval(
      () => document.hidden || document.querySelector("dialog") || reload(),
      LOOK_MILLISECONDS,
    );
    return () => clearInterval(timer);
  }, [reload]);
  // The last page stays until the next has come, so that the filters do not lose the focus.
  const [data, setData] = useState(fresh);
  if (fresh && fresh !== data) setData(fresh);
  const narrow = (change: Partial<typeof filter>) => {
    setFilter({ ...filter, ...change });
    setOffset(0);
  };
  const total = data?.counts[filter.kind] ?? 0;

  return (
    <>
      <div className="tools">
        <label className="field">
          <input
            type="search"
            aria-label="Search the questions"
            placeholder="Search"
            maxLength={500}
            value={filter.q}
            onChange={({ target }) => narrow({ q: target.value })}
          />
        </label>
        {Object.entries({ csv: "CSV", jsonl: "JSON Lines" }).map(([format, name]) => (
          <a
            key={format}
            className="button"
            download
            href={route(["questions", "export"], { ...filter, format })}
          >
            <Download /> {name}
          </a>
        ))}
      </div>
      <div className="filters" role="group" aria-label="Outcome">
        {Object.entries(KINDS)
          .filter(([kind]) => data?.counts[kind] !== undefined || kind === filter.kind)
          .map(([kind, name]) => (
            <button key={kind} aria-pressed={kind === filter.kind} onClick={() => narrow({ kind })}>
              {name} <small>{number(data?.counts[kind] ?? 0)}</small>
            </button>
          ))}
      </div>
      {error && <Failure message={error} onRetry={reload} />}
      {data && !data.questions.length && <p className="pending">There is no such question.</p>}
      <ul className="cards" aria-label="Questions">
        {data?.questions.map((asked) => (
          <Question key={`${asked.turn.graph} ${asked.kind} ${asked.wording.toLowerCase()}`} asked={asked} />
        ))}
      </ul>
      <div className="tools">
        {offset > 0 && (
          <button className="button" onClick={() => setOffset(offset - PAGE)}>
            Previous questions
          </button>
        )}
        {offset + PAGE < total && (
          <button className="button" onClick={() => setOffset(offset + PAGE)}>
            Next questions
          </button>
        )}
      </div>
    </>
  );
}

function Question({ asked: { wording, kind, times, thumbs_up, picks, handled, turn } }: { asked: Asked }) {
  const { answer, graph } = turn;
  const { attempt, pending, error } = useAttempt();
  const [editing, setEditing] = useState<Partial<Fact> | "synonym">();
  const [learnt, setLearnt] = useState<number>();
  const about = [
    times > 1 && `asked ${number(times)} times`,
    thumbs_up > 0 && counted(thumbs_up, "thumb up", "thumbs up"),
    new Date(turn.asked).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }),
  ];
  const confirm = async (at: number) => {
    const sent = send("POST", route(["questions", turn.id, "confirm"]), { alternative: at || null });
    if (await attempt(sent)) setLearnt(at);
  };
  // The answer's own reading is number 0.
  const reading = (one: Alternative, at: number) => {
    const chosen = picks.filter((pick) => pick === at).length;
    return (
      <li key={at}>
        <span>
          <Reading of={one} />{" "}
          {chosen > 0 && (
            <span className="tag">chosen {chosen === 1 ? "once" : `${number(chosen)} times`}</span>
          )}
        </span>
        <button className="button" disabled={pending || learnt === at} onClick={() => void confirm(at)}>
          <Check /> {learnt === at ? "Learnt" : "Confirm"}
        </button>
      </li>
    );
  };
  const readings = [answer?.grounded && answer, ...(answer?.alternatives ?? [])].map(
    (one, at) => one && (one.query || one.program) && one.reading && reading(one, at),
  );

  return (
    <li className="card" aria-label={wording}>
      <p className="about">
        <span className="tag" data-kind={handled ? undefined : kind}>
          {KINDS[kind]}
          {handled && ", handled"}
        </span>
        <small>{about.filter(Boolean).join(" · ")}</small>
      </p>
      <h3 dir="auto">{wording}</h3>
      <p className="reply" dir="auto">
        {answer?.answer ?? turn.error?.message}
      </p>
      <Notes notes={answer?.notes ?? []} />
      {readings.some(Boolean) && (
        <ul className="lines" aria-label="Readings">
          {readings}
        </ul>
      )}
      {answer && answer.evidence.length > 0 && (
        <details open={kind === "thumbed down" || undefined}>
          <summary>{counted(answer.evidence.length, "fact")}</summary>
          <Paged items={answer.evidence} size={6} what="facts">
            {(shown) => (
              <ul className="lines" aria-label="Facts">
                {shown.map((fact, index) => (
                  <li key={index}>
                    <span>
                      <bdi>{fact.subject}</bdi> <bdi className="relation">{fact.relation}</bdi>{" "}
                      <bdi>{fact.object}</bdi>
                    </span>
                    <IconButton icon={Pencil} label="Correct this fact" onClick={() => setEditing(fact)} />
                  </li>
                ))}
              </ul>
            )}
          </Paged>
        </details>
      )}
      {error && <Failure message={error} />}
      <footer>
        <button className="more" onClick={() => setEditing({})}>
          <Pencil /> Correct a fact
        </button>
        <button className="more" onClick={() => setEditing("synonym")}>
          <Tag /> Add a synonym
        </button>
        <button
          className="more"
          onClick={() =>
            void newConversation(graph).ask({ question: wording, graph, seeds: [], strict: turn.strict })
          }
        >
          <MessageSquare /> Ask it now
        </button>
        {kind !== "answered" && kind !== "small talk" && (
          <button
            className="more"
            onClick={() =>
              void attempt(send("PUT", route(["questions", turn.id, "handled"]), { handled: !handled }))
            }
          >
            {handled ? <Undo2 /> : <Check />} {handled ? "Reopen" : "Mark as handled"}
          </button>
        )}
      </footer>
      {editing === "synonym" ? (
        <SynonymDialog graph={graph} onClose={() => setEditing(undefined)} />
      ) : (
        editing && <CorrectionDialog graph={graph} fact={editing} onClose={() => setEditing(undefined)} />
      )}
    </li>
  );
}
