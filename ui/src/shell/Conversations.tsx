import { useState } from "react";
import { route } from "../api/client";
import type { ConversationSummary } from "../api/types";
import { say } from "../parts/phrases";
import { useCurrent } from "../state/useFetched";
import { Entry } from "./Entry";

const PAGE = 50;
const FORMATS = { md: "Markdown", json: "JSON" };

/** A page of conversations, and on request the page after it. */
export function Conversations({ offset = 0 }: { offset?: number }) {
  const { data } = useCurrent<ConversationSummary[]>(route(["conversations"], { limit: PAGE, offset }));
  const [older, setOlder] = useState(false);
  if (!data?.length) return null;
  return (
    <>
      {offset === 0 && <h2>{say("Conversations")}</h2>}
      <ul aria-label={say("Conversations")}>
        {data.map(({ id, title }) => (
          <Entry
            key={id}
            to={{ section: "chat", id }}
            title={title}
            menu={say("Rename, export or delete")}
            url={route(["conversations", id])}
            exports={Object.entries(FORMATS).map(([format, name]) => ({
              name,
              url: route(["conversations", id, "export"], { format }),
            }))}
          />
        ))}
      </ul>
      {older && <Conversations offset={offset + PAGE} />}
      {!older && data.length === PAGE && (
        <button className="entry" onClick={() => setOlder(true)}>
          {say("Older…")}
        </button>
      )}
    </>
  );
}
