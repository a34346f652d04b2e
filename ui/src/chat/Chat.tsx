import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { route } from "../api/client";
import type { Config, Fact, Overview } from "../api/types";
import { GraphPanel } from "../graph/GraphPanel";
import { Failure } from "../parts/Failure";
import { say, sayDays } from "../parts/phrases";
import { showPrompts, useChoices } from "../state/choices";
import { revision } from "../state/revision";
import { useStore } from "../state/store";
import { newConversation, type Thread } from "../state/thread";
import { offering, pickedBy, type Turn } from "../state/turn";
import { useFetched } from "../state/useFetched";
import { footing, verdictOf } from "./AnswerCard";
import { Composer } from "./Composer";
import { ModelProgress } from "./ModelProgress";
import { TurnView } from "./TurnView";
import { useReplay } from "./useReplay";
import { Greeting, Welcome } from "./Welcome";

const NO_FACTS: Fact[] = [];

/** A conversation beside the graph of one of its turns: the last, or the one that the user points at. */
export function Chat({ thread, config }: { thread: Thread; config: Config }) {
  const { visitor } = config;
  const { turns, loading, error, gone } = useStore(thread);
  const version = useStore(revision);
  const { shown, replaying, replay } = useReplay(turns);
  const [asked, setAsked] = useState(0);
  const [focus, setFocus] = useState<{ key?: string; facts: Fact[] }>({ facts: NO_FACTS });
  const preferred = useChoices(config);
  const last = turns.at(-1);
  const own = config.graphs.find(({ id }) => id === thread.graph);
  const choices = { ...preferred, graph: last?.graph ?? own?.id ?? preferred.graph };
  const fresh = !last && !loading && !error && !gone;
  const overview = useFetched<Overview>(fresh && !visitor ? route(["graphs", choices.graph]) : null);
  const scroller = useRef<HTMLDivElement>(null);
  const busy = last?.status === "running";
  const drawn = shown.find(({ key }) => key === focus.key) ?? shown.at(-1);

  useEffect(() => void thread.load(), [thread, version]);
  // The last question goes to the top, and its steps and answer fill the room below it.
  useLayoutEffect(() => {
    const element = scroller.current?.querySelector<HTMLElement>(".turn:last-of-type");
    scroller.current?.scrollTo({ top: element?.offsetTop ?? 0 });
  }, [thread, turns.length]);

  const ask = (question: string, seeds: string[] = [], again?: boolean) => {
    replay();
    if (gone) thread.setDraft("");
    const prompts = !visitor && showPrompts.get();
    void (gone ? newConversation() : thread).ask({ ...choices, question, seeds, prompts }, again);
    setAsked(asked + 1);
    setFocus({ facts: NO_FACTS });
  };
  const look = ({ key }: Turn, facts = NO_FACTS) => {
    if (focus.key !== key || focus.facts !== facts) setFocus({ key, facts });
  };

  return (
    <main className="chat" data-fresh={fresh || undefined}>
      <section className="talk" aria-label="Conversation">
        <div className="turns" ref={scroller}>
          {fresh && visitor && <Greeting assistant={config.assistant} onAsk={ask} />}
          {fresh && !visitor && (
            <Welcome
              assistant={choices.graph === config.defaults.graph ? config.assistant : undefined}
              graph={choices.graph}
              label={config.graphs.find(({ id }) => id === choices.graph)?.label ?? ""}
              overview={overview.data}
              onAsk={ask}
            />
          )}
          {overview.error && <Failure message={overview.error} onRetry={overview.reload} />}
          {gone && <p className="gone">{say("This conversation was deleted, or has expired.")}</p>}
          {shown.map((turn) => (
            <TurnView
              key={turn.key}
              turn={turn}
              picked={pickedBy(turn, shown)}
              visitor={visitor}
              replaying={turn.key === replaying}
              onPick={turn.key === offering(turns)?.key && !busy ? (number) => ask(`${number}`) : undefined}
              drawn={turn === drawn}
              latest={turn.key === last?.key}
              busy={busy}
              // A walk that is under way keeps the graph.
              point={(facts) => (!busy || turn === drawn) && look(turn, facts)}
              onDraw={() => look(turn)}
              onReplay={() => {
                look(turn);
                replay(turn.key);
              }}
              onAskAgain={(seeds) => ask(turn.question, seeds, turn.key === last?.key)}
            />
          ))}
        </div>
        <p className="unseen" role="status">
          {last?.answer && footing(last.answer) !== "talk" && `${verdictOf(last.answer)}. `}
          {last?.answer?.answer}
        </p>
        <div className="dock">
          {error && <Failure message={error} onRetry={() => void thread.load()} />}
          {!visitor && !busy && !last?.error && <ModelProgress model={choices.model} />}
          <Composer
            key={thread.key}
            config={config}
            choices={choices}
            thread={thread}
            asked={asked}
            busy={busy}
            onAsk={ask}
          />
          {visitor && config.public && (
            <small className="kept">
              {say(
                "Conversations are kept for {}, and the operator can read them.",
                sayDays(config.public.days),
              )}
            </small>
          )}
        </div>
      </section>
      {!visitor && (
        <GraphPanel
          graph={drawn?.graph ?? choices.graph}
          turn={drawn}
          sample={overview.data?.sample}
          pointedAt={focus.facts}
        />
      )}
    </main>
  );
}
