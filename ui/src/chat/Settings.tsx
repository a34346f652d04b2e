import type { Choices, Config } from "../api/types";
import { Select } from "../parts/Select";
import { choose, resetChoices, showPrompts } from "../state/choices";
import { useStore } from "../state/store";
import { newConversation } from "../state/thread";

export function Settings({ config, choices }: { config: Config; choices: Choices }) {
  const prompts = useStore(showPrompts);
  const slider = (setting: "depth" | "width", label: string, meaning: string) => (
    <label className="field">
      <span>
        {label} <b>{choices[setting]}</b> <small>{meaning}</small>
      </span>
      <input
        type="range"
        aria-label={label}
        min={1}
        max={config.limits[setting]}
        value={choices[setting]}
        onChange={(event) => choose({ [setting]: event.target.valueAsNumber })}
      />
    </label>
  );
  const changeGraph = (graph: string) => {
    if (config.graphs.some(({ id, served }) => served && id === graph)) choose({ graph });
    newConversation(graph);
  };
  const methods = config.methods.map((id) => ({ id, label: id }));
  return (
    <div className="settings" role="group" aria-label="Settings">
      <Select label="Graph" value={choices.graph} options={config.graphs} onChange={changeGraph} />
      <Select
        label="Method"
        value={choices.method}
        options={methods}
        onChange={(method) => choose({ method })}
      />
      <Select
        label="Model"
        value={choices.model}
        options={config.models}
        onChange={(model) => choose({ model })}
      />
      {slider("depth", "Depth", "hops at most")}
      {slider("width", "Width", "branches kept")}
      <label className="check">
        <input
          type="checkbox"
          checked={choices.strict}
          disabled={config.strict_locked}
          onChange={(event) => choose({ strict: event.target.checked })}
        />
        <span>
          Strict{" "}
          <small>{config.strict_locked ? "locked on by the operator" : "never answer from memory"}</small>
        </span>
      </label>
      <label className="check">
        <input
          type="checkbox"
          checked={prompts}
          onChange={(event) => showPrompts.set(event.target.checked)}
        />
        <span>
          Prompts <small>keep each one with its reply in the steps</small>
        </span>
      </label>
      <button type="button" className="more" onClick={resetChoices}>
        Reset
      </button>
    </div>
  );
}
