import { useState } from "react";
import { messageOf, route, send } from "../api/client";
import type { Request } from "../api/types";
import { Failure } from "../parts/Failure";
import { revise } from "../state/revision";

export function ReplyForm({ run, request }: { run: string; request: Request }) {
  const [text, setText] = useState("");
  const [refusal, setRefusal] = useState<string>();
  const reply = (text: string) =>
    send("POST", route(["task-runs", run, "replies"]), { to: request.id, text }).then(
      revise,
      (failure: unknown) => setRefusal(messageOf(failure)),
    );
  const { type, enum: options } = request.schema as { type?: string; enum?: unknown[] };
  const choices = type === "boolean" ? ["Yes", "No"] : options?.map(String);
  return (
    <form
      className="request"
      aria-label={`Question from ${request.task}`}
      onSubmit={(event) => {
        event.preventDefault();
        void reply(text);
      }}
    >
      <pre dir="auto">{request.question}</pre>
      <div className="actions">
        {choices?.map((choice) => (
          <button key={choice} type="button" className="button" onClick={() => void reply(choice)}>
            {choice}
          </button>
        )) ?? (
          <>
            <input
              aria-label="Reply"
              placeholder={request.form}
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
            <button className="button">Reply</button>
          </>
        )}
      </div>
      {refusal && <Failure message={refusal} />}
    </form>
  );
}
