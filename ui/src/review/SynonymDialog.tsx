import { route, send } from "../api/client";
import { Failure } from "../parts/Failure";
import { useAttempt } from "../state/useAttempt";
import { Dialog } from "./Dialog";

export function SynonymDialog({ graph, onClose }: { graph: string; onClose: () => void }) {
  const { attempt, pending, error } = useAttempt();
  const save = (form: FormData) =>
    attempt(send("POST", route(["graphs", graph, "synonyms"]), Object.fromEntries(form)));
  return (
    <Dialog title="Add a synonym" onSave={save} pending={pending} onClose={onClose}>
      <label className="field">
        <span>What people say</span>
        <input name="synonym" dir="auto" required />
      </label>
      <label className="field">
        <span>
          What the graph calls it <small>a relation, a node or a value</small>
        </span>
        <input name="name" dir="auto" required />
      </label>
      {error && <Failure message={error} />}
    </Dialog>
  );
}
