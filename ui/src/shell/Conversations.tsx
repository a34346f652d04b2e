import { Download, Ellipsis, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { messageOf, route, send } from "../api/client";
import type { ConversationSummary } from "../api/types";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { href, place } from "../state/place";
import { revise, revision, useStore } from "../state/store";
import { deleteConversation } from "../state/thread";
import { useFetched } from "../state/useFetched";

const PAGE = 50;

/** A page of conversations, and on request the page after it. */
export function Conversations({ offset = 0 }: { offset?: number }) {
  const url = route(["conversations"], { limit: PAGE, offset });
  const { data } = useFetched<ConversationSummary[]>(url, { version: useStore(revision) });
  const [older, setOlder] = useState(false);
  if (!data?.length) return null;
  return (
    <>
      {offset === 0 && <h2>Conversations</h2>}
      <ul aria-label="Conversations">
        {data.map((conversation) => (
          <Entry key={conversation.id} {...conversation} />
        ))}
      </ul>
      {older && <Conversations offset={offset + PAGE} />}
      {!older && data.length === PAGE && (
        <button className="entry" onClick={() => setOlder(true)}>
          Older…
        </button>
      )}
    </>
  );
}

function Entry({ id, title }: ConversationSummary) {
  const current = useStore(place).id === id;
  const [mode, setMode] = useState<"menu" | "renaming" | "deleting">();
  const [error, setError] = useState<string>();
  const attempt = (change: Promise<unknown>) => {
    setMode(undefined);
    setError(undefined);
    change.then(revise, (failure: unknown) => setError(messageOf(failure)));
  };
  const rename = (wanted: string) => {
    if (wanted.trim() && wanted !== title)
      attempt(send("PATCH", route(["conversations", id]), { title: wanted }));
    else setMode(undefined);
  };
  const exportAs = (format: string, name: string) => (
    <a
      className="entry"
      download
      href={route(["conversations", id, "export"], { format })}
      onClick={() => setMode(undefined)}
    >
      <Download /> Export as {name}
    </a>
  );

  return (
    <li
      className="conversation"
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !mode) return;
        event.stopPropagation();
        if (event.target instanceof HTMLInputElement) event.target.value = title;
        setMode(undefined);
      }}
    >
      {mode === "renaming" ? (
        <input
          aria-label="Title"
          autoFocus
          defaultValue={title}
          onFocus={(event) => event.target.select()}
          onBlur={(event) => rename(event.target.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.nativeEvent.isComposing && event.currentTarget.blur()
          }
        />
      ) : (
        <>
          <a className="entry" href={href({ section: "chat", id })} title={title} aria-current={current}>
            <bdi>{title}</bdi>
          </a>
          <IconButton
            icon={Ellipsis}
            label="Rename, export or delete"
            aria-expanded={!!mode}
            onClick={() => setMode(mode ? undefined : "menu")}
          />
        </>
      )}
      {mode === "menu" && (
        <div className="menu">
          <button className="entry" onClick={() => setMode("renaming")}>
            <Pencil /> Rename
          </button>
          {exportAs("md", "Markdown")}
          {exportAs("json", "JSON")}
          <button className="entry danger" onClick={() => setMode("deleting")}>
            <Trash2 /> Delete
          </button>
        </div>
      )}
      {mode === "deleting" && (
        <div className="menu">
          <button className="entry" autoFocus onClick={() => setMode(undefined)}>
            Keep it
          </button>
          <button className="entry danger" onClick={() => attempt(deleteConversation(id))}>
            Delete for good
          </button>
        </div>
      )}
      {error && <Failure message={error} />}
    </li>
  );
}
