import { useState } from "react";
import { Refusal, route, send } from "../api/client";
import type { Fact, Facts, NodeDetails, Problem } from "../api/types";
import { endsOf } from "../graph/scene";
import { Failure } from "../parts/Failure";
import { Select } from "../parts/Select";
import { useAttempt } from "../state/useAttempt";
import { useFetched } from "../state/useFetched";
import { Dialog } from "./Dialog";

const ACTIONS = [
  { id: "replace", label: "Replace all its values" },
  { id: "add", label: "Add to its values" },
  { id: "remove", label: "Remove these values, or all if none is given" },
];

interface Props {
  graph: string;
  /** What the form starts with. */
  fact: Partial<Fact>;
  onClose: () => void;
}

export function CorrectionDialog(props: Props) {
  const { subject_id: id, relation } = props.fact;
  const url = id && relation ? route(["graphs", props.graph, "node"], { id }) : null;
  const { data, error } = useFetched<NodeDetails>(url);
  if (url && !data && !error) return null;
  const groups = data ? [...data.properties, ...data.relations] : [];
  return <Form {...props} held={groups.find((one) => one.relation === relation && one.direction !== "in")} />;
}

/** To replace starts with all the values that are `held`, so that mending one of them loses no other. */
function Form({ graph, fact, held, onClose }: Props & { held?: Facts }) {
  const { attempt, pending, error } = useAttempt();
  const whole = held && held.facts.length === held.count ? held.facts : undefined;
  const [action, setAction] = useState(whole || !fact.subject ? "replace" : "add");
  const ends = (whole ?? []).map((one) => endsOf(one, one.subject_id === fact.subject_id)[1]);
  const start = { replace: ends.map(({ label }) => label).join("\n"), remove: fact.object }[action];
  const [isNew, setNew] = useState(false);
  const [doubt, setDoubt] = useState<Problem>();
  // What each ambiguous name was chosen to mean.
  const [meant, setMeant] = useState(new Map<string, string>());

  const save = (form: FormData) => {
    const text = (name: string) => `${form.get(name) ?? ""}`.trim();
    const exact = (name: string, id?: string) => (id ? `id:${id}` : (meant.get(name) ?? name));
    const subject = text("subject");
    const values = text("values")
      .split("\n")
      .map((value) => value.trim());
    const correction = {
      subject: isNew ? subject : exact(subject, subject === fact.subject ? fact.subject_id : undefined),
      relation: exact(text("relation")),
      values: values
        .filter(Boolean)
        .map((value) => exact(value, ends.find(({ label }) => label === value)?.node)),
      action,
      new: isNew ? text("type") : null,
    };
    setDoubt(undefined);
    return attempt(
      send("POST", route(["graphs", graph, "corrections"]), correction).catch((failure: unknown) => {
        if (failure instanceof Refusal && failure.problem?.choices) setDoubt(failure.problem);
        throw failure;
      }),
    );
  };

  return (
    <Dialog title="Correct a fact" onSave={save} pending={pending} onClose={onClose}>
      <div className="pair">
        <label className="field">
          <span>Subject</span>
          <input name="subject" dir="auto" required defaultValue={fact.subject} />
        </label>
        <label className="field">
          <span>Relation</span>
          <input name="relation" dir="auto" required defaultValue={fact.relation} />
        </label>
      </div>
      <Select label="Change" value={action} options={ACTIONS} onChange={setAction} />
      <label className="field">
        <span>
          Values <small>one a line</small>
        </span>
        <textarea
          key={fact.subject && action}
          name="values"
          dir="auto"
          required={action !== "remove"}
          defaultValue={start}
        />
      </label>
      <label className="check">
        <input type="checkbox" checked={isNew} onChange={({ target }) => setNew(target.checked)} /> The
        subject is not in the graph yet
      </label>
      {isNew && (
        <label className="field">
          <span>Its type</span>
          <input name="type" dir="auto" />
        </label>
      )}
      {doubt ? (
        <fieldset className="field">
          <legend>Which “{doubt.ambiguous}” do you mean?</legend>
          {doubt.choices?.map(({ name, description }) => (
            <label key={name} className="check">
              <input
                type="radio"
                name="meant"
                required
                onChange={() => setMeant(new Map(meant).set(doubt.ambiguous ?? "", name))}
              />
              <bdi>{description || name}</bdi>
            </label>
          ))}
        </fieldset>
      ) : (
        error && <Failure message={error} />
      )}
    </Dialog>
  );
}
