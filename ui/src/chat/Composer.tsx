import { ArrowUp, SlidersHorizontal, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { framed, tellSite } from "../api/frame";
import type { Choices, Config } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { say } from "../parts/phrases";
import { useDismissal } from "../parts/useDismissal";
import { number } from "../parts/words";
import { useStore } from "../state/store";
import { drafts, type Thread } from "../state/thread";
import { Settings } from "./Settings";

interface Props {
  config: Config;
  choices: Choices;
  thread: Thread;
  /** How many questions were asked from this page. With each, the focus comes back here. */
  asked: number;
  busy: boolean;
  onAsk: (question: string) => void;
}

function focusOn(area: HTMLElement | null): void {
  // On a phone, the keyboard would cover the page.
  if (matchMedia("(pointer: fine)").matches) area?.focus();
}

export function Composer({ config, choices, thread, asked, busy, onAsk }: Props) {
  const text = useStore(drafts)[thread.id ?? ""] ?? "";
  const [settingsOpen, setSettingsOpen] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  const excess = [...text].length - config.limits.question_length;
  const ready = !busy && text.trim() !== "" && excess <= 0;

  const whole = useRef<HTMLDivElement>(null);
  useEffect(() => focusOn(area.current), [asked]);
  useDismissal(whole, settingsOpen, (byEscape) => {
    setSettingsOpen(false);
    if (byEscape) area.current?.focus();
  });
  const onAnyKey = useEffectEvent((event: globalThis.KeyboardEvent) => {
    if (event.key === "Escape" && !event.isComposing) {
      if (busy) thread.stop();
      else if (framed) tellSite("close");
    } else if (event.key === "/" && !(event.target as Element).matches("input, textarea, select")) {
      event.preventDefault();
      area.current?.focus();
    }
  });
  useEffect(() => {
    const listener = (event: globalThis.KeyboardEvent) => onAnyKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  const submit = () => {
    if (!ready) return;
    onAsk(text.trim());
    setSettingsOpen(false);
  };
  const onEnter = (event: KeyboardEvent) => {
    // While Japanese or Chinese is being composed, Enter picks a word.
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };
  const stop = () => {
    thread.stop();
    focusOn(area.current);
  };

  const graph = config.graphs.find(({ id }) => id === choices.graph)?.label;
  return (
    <div className="composer" ref={whole}>
      <textarea
        ref={area}
        rows={1}
        dir="auto"
        aria-label={say("Question")}
        placeholder={say(thread.id ? "Ask a follow-up…" : "Ask a question…")}
        value={text}
        onChange={(event) => thread.setDraft(event.target.value)}
        onKeyDown={onEnter}
      />
      <div className="composer-bar">
        {!config.visitor && (
          <button
            className="summary"
            aria-expanded={settingsOpen}
            onClick={() => setSettingsOpen(!settingsOpen)}
          >
            <SlidersHorizontal /> <span className="unseen">Settings: </span>
            <span>{[graph, choices.method, choices.strict && "strict"].filter(Boolean).join(" · ")}</span>
          </button>
        )}
        {excess > 0 && <small role="alert">{number(excess)} over the limit of characters</small>}
        {busy ? (
          <IconButton className="primary stop" icon={Square} label={say("Stop")} onClick={stop} />
        ) : (
          <IconButton
            className="primary"
            icon={ArrowUp}
            label={say("Ask")}
            disabled={!ready}
            onClick={submit}
          />
        )}
      </div>
      {settingsOpen && <Settings config={config} choices={choices} />}
    </div>
  );
}
