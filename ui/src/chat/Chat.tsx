import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { route } from "../api/client";
import type { Config, Fact, Overview } from "../api/types";
import { GraphPanel } from "../graph/GraphPanel";
import { Failure } from "../parts/Failure";
import { useChoices } from "../state/choices";
import { useStore } from "../state/store";
import type { Thread } from "../state/thread";
import type { Turn } from "../state/turn";
import { useFetched } from "../state/useFetched";
import { Composer } from "./Composer";
import { ModelProgress } from "./ModelProgress";
import { TurnView } from "./TurnView";
import { useReplay } from "./useReplay";
import { Welcome } from "./Welcome";

const NO_FACTS: Fact[] = [];

/** A conversation beside the graph of one of its turns: the last, or the one that the user points at. */
export function Chat({ thread, config }: { thread: Thread; config: Config }) {
  const { turns, loading, error } = useStore(thread);
  const { shown, replay } = useReplay(turns);
  const [focus, setFocus] = useState<{ key?: string; facts: Fact[] }>({ facts: NO_FACTS });
  const preferred = useChoices(config);
  const last = turns.at(-1);
  const choices = { ...preferred, graph: last?.graph ?? preferred.graph };
  const fresh = !last && !loading && !error;
  const overview = useFetched<Overview>(fresh ? route(["graphs", choices.graph]) : null);
  const scroller = useRef<HTMLDivElement>(null);
  const busy = last?.status === "running";
  const drawn = shown.find(({ key }) => key === focus.key) ?? shown.at(-1);

  useEffect(() => void thread.load(), [thread]);
  // The last question goes to the top, and its steps and answer fill the room below it.
  useLayoutEffect(() => {
    const element = scroller.current?.querySelector<HTMLElement>(".turn:last-of-type");
    scroller.current?.scrollTo({ top: element?.offsetTop ?? 0 });
  }, [thread, turns.length]);

  const ask = (question: string, seeds?: string[], again?: boolean) => {
    replay();
    void thread.ask(question, choices, seeds, again);
    setFocus({ facts: NO_FACTS });
  };
  const look = ({ key }: Turn, facts = NO_FACTS) => {
    if (focus.key !== key || focus.facts !== facts) setFocus({ key, facts });
  };

  return (
    <main className="chat" data-fresh={fresh || undefined}>
      <section className="talk" aria-label="Conversation">
        <div className="turns" ref={scroller}>
          {fresh && (
            <Welcome
              graph={choices.graph}
              label={config.graphs.find(({ id }) => id === choices.graph)?.label ?? ""}
              overview={overview.data}
              onAsk={ask}
            />
          )}
          {overview.error && <Failure message={overview.error} onRetry={overview.reload} />}
          {error && <Failure message={error} onRetry={() => void thread.load()} />}
          {shown.map((turn) => (
            <TurnView
              key={turn.key}
              turn={turn}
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
          {last?.answer &&
            (last.answer.grounded ? "A grounded answer came." : "An answer came. It is not grounded.")}
        </p>
        <div className="dock">
          {!busy && !last?.error && <ModelProgress model={choices.model} />}
          <Composer
            key={thread.key}
            config={config}
            choices={choices}
            lastTurn={last?.key}
            busy={busy}
            onAsk={ask}
            onStop={() => thread.stop()}
          />
        </div>
      </section>
      <GraphPanel
        graph={drawn?.graph ?? choices.graph}
        turn={drawn}
        sample={overview.data?.sample}
        pointedAt={focus.facts}
      />
    </main>
  );
}
