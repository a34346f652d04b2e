import { type FormEvent, useState } from "react";
import { messageOf, route, send } from "../api/client";
import type { Config, RunSummary } from "../api/types";
import { Failure } from "../parts/Failure";
import { Select } from "../parts/Select";
import { choose, useChoices } from "../state/choices";
import { go } from "../state/place";
import { revise } from "../state/revision";
import { KINDS, type RunKind } from "./kinds";

export function NewRun({ config }: { config: Config }) {
  const { research, models, limits } = config;
  const { model } = useChoices(config);
  const [kind, setKind] = useState<RunKind>("tree");
  const [{ starting, error }, setState] = useState<{ starting?: boolean; error?: string }>({});

  async function start(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const sources = form.getAll("source");
    if (!sources.length) return setState({ error: "Choose at least one source." });
    setState({ starting: true });
    try {
      const run = {
        kind,
        model,
        sources,
        question: form.get("question"),
        budget: Number(form.get("budget")) || null,
      };
      const { id } = (await (await send("POST", route(["runs"]), run)).json()) as RunSummary;
      revise();
      go({ section: "research", id });
    } catch (failure) {
      setState({ error: messageOf(failure) });
    }
  }

  return (
    <main className="form-page">
      <form className="welcome" onSubmit={start}>
        <h2>Research a subject</h2>
        <p className="lead">
          A run reads its sources into a graph, and quotes the sentence behind each finding.
        </p>
        <fieldset className="kinds" aria-label="Kind of research" disabled={!research}>
          {Object.entries(KINDS).map(([id, { icon: Icon, name, purpose }]) => (
            <label key={id} className="choice">
              <input type="radio" name="kind" checked={kind === id} onChange={() => setKind(id as RunKind)} />
              <Icon />
              <span>{name}</span>
              <small>{purpose}</small>
            </label>
          ))}
        </fieldset>
        {research ? (
          <>
            <label className="field">
              <span>{KINDS[kind].input}</span>
              <input
                name="question"
                dir="auto"
                required
                autoFocus
                autoComplete="off"
                maxLength={limits.question_length}
              />
            </label>
            <fieldset className="field">
              <legend>Sources</legend>
              {research.sources.map(({ id, label }) => (
                <label key={id} className="check">
                  <input type="checkbox" name="source" value={id} defaultChecked /> <bdi>{label}</bdi>
                </label>
              ))}
            </fieldset>
            <div className="pair">
              <Select label="Model" value={model} options={models} onChange={(id) => choose({ model: id })} />
              <label className="field">
                <span>
                  Budget <small>{KINDS[kind].budget}</small>
                </span>
                <input
                  type="number"
                  name="budget"
                  min={1}
                  max={kind === "tree" ? research.budget : undefined}
                  placeholder="Default"
                />
              </label>
            </div>
            {error && <Failure message={error} />}
            <button className="button primary" disabled={starting}>
              Start
            </button>
          </>
        ) : (
          <p className="lead">
            This server has no sources to research. Start it with <code>factwalk serve --docs FOLDER</code> or{" "}
            <code>--web</code>.
          </p>
        )}
      </form>
    </main>
  );
}
