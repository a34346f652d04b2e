import { ArrowUp, SlidersHorizontal, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { Choices, Config } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { number } from "../parts/words";
import { Settings } from "./Settings";

interface Props {
  config: Config;
  choices: Choices;
  /** The key of the last turn. With each new one, the focus comes back here. */
  lastTurn?: string;
  busy: boolean;
  onAsk: (question: string) => void;
  onStop: () => void;
}

export function Composer({ config, choices, lastTurn, busy, onAsk, onStop }: Props) {
  const [text, setText] = useState("");
  const [settingsOpen, setSettingsOpen] = useState(false);
  const area = useRef<HTMLTextAreaElement>(null);
  const excess = [...text].length - config.limits.question_length;
  const ready = !busy && text.trim() !== "" && excess <= 0;

  useEffect(() => {
    // On a phone, the keyboard would cover the page.
    if (matchMedia("(pointer: fine)").matches) area.current?.focus();
  }, [lastTurn]);
  useEffect(() => {
    const onSlash = (event: globalThis.KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).matches("input, textarea, select")) return;
      event.preventDefault();
      area.current?.focus();
    };
    addEventListener("keydown", onSlash);
    return () => removeEventListener("keydown", onSlash);
  }, []);

  const submit = () => {
    if (!ready) return;
    onAsk(text.trim());
    setText("");
    setSettingsOpen(false);
  };
  const onEnter = (event: KeyboardEvent) => {
    // While Japanese or Chinese is being composed, Enter picks a word.
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  };
  const onEscape = ({ key }: KeyboardEvent) => {
    if (key !== "Escape") return;
    if (settingsOpen) setSettingsOpen(false);
    else if (busy) onStop();
    area.current?.focus();
  };

  const graph = config.graphs.find(({ id }) => id === choices.graph)?.label;
  return (
    <div className="composer" onKeyDown={onEscape}>
      <textarea
        ref={area}
        rows={1}
        dir="auto"
        aria-label="Question"
        placeholder={lastTurn ? "Ask a follow-up…" : "Ask a question…"}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onEnter}
      />
      <div className="composer-bar">
        <button
          className="summary"
          aria-expanded={settingsOpen}
          onClick={() => setSettingsOpen(!settingsOpen)}
        >
          <SlidersHorizontal /> <span className="unseen">Settings: </span>
          <span>{[graph, choices.method, choices.strict && "strict"].filter(Boolean).join(" · ")}</span>
        </button>
        {excess > 0 && <small role="alert">{number(excess)} over the limit of characters</small>}
        {busy ? (
          <IconButton className="primary stop" icon={Square} label="Stop" onClick={onStop} />
        ) : (
          <IconButton className="primary" icon={ArrowUp} label="Ask" disabled={!ready} onClick={submit} />
        )}
      </div>
      {settingsOpen && <Settings config={config} choices={choices} />}
    </div>
  );
}
