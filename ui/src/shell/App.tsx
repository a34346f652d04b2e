import { PanelLeft, SquarePen, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { get, route } from "../api/client";
import { framed, tellSite } from "../api/frame";
import type { Config, ConversationSummary } from "../api/types";
import { Chat } from "../chat/Chat";
import { DropTarget } from "../files/DropTarget";
import { FilesPage } from "../files/FilesPage";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { say, speak } from "../parts/phrases";
import { NewRun } from "../research/NewRun";
import { RunPage } from "../research/RunPage";
import { ReviewPage } from "../review/ReviewPage";
import { go, type Place, place } from "../state/place";
import { watchServer } from "../state/revision";
import { mediaQuery, remembered, useStore } from "../state/store";
import { newConversation, threadOf } from "../state/thread";
import { useCurrent } from "../state/useFetched";
import { TaskRunPage } from "../tasks/TaskRunPage";
import { Brand, Sidebar } from "./Sidebar";

const roomForSidebar = mediaQuery("(min-width: 1180px)");
const sidebarFolded = remembered("folded", false);
const WATCH_MILLISECONDS = { operator: 4000, visitor: 20_000 };
const STILL_TALKING_MILLISECONDS = 30 * 60_000;

export function App() {
  const { data: config, error, reload } = useCurrent<Config>(route(["config"]));
  if (!config) return error ? <Failure message={error} onRetry={reload} /> : null;
  speak(config.visitor ? config.assistant.language : "");
  return <Shell config={config} />;
}

function Shell({ config }: { config: Config }) {
  const { visitor, assistant } = config;
  const here = useStore(place);
  const roomy = useStore(roomForSidebar) && !visitor;
  const folded = useStore(sidebarFolded);
  // Without room, the sidebar is a drawer, which closes when the user goes somewhere.
  const [drawerAt, setDrawerAt] = useState<Place>();
  const opener = useRef<HTMLButtonElement>(null);
  const open = roomy ? !folded : drawerAt === here;
  const close = () => {
    flushSync(() => (roomy ? sidebarFolded.set(true) : setDrawerAt(undefined)));
    opener.current?.focus();
  };

  useEffect(() => watchServer(WATCH_MILLISECONDS[visitor ? "visitor" : "operator"]), [visitor]);
  useEffect(() => {
    if (!framed) return;
    tellSite("ready");
    void takeUpConversation();
  }, []);

  return (
    <div className="app" data-visitor={visitor || undefined}>
      <title>{assistant.name || "factwalk"}</title>
      {open && <Sidebar config={config} drawer={!roomy} onClose={close} />}
      <div className="workspace" inert={open && !roomy}>
        {!(open && roomy) && (
          <header className="topbar">
            <IconButton
              ref={opener}
              icon={PanelLeft}
              label={say("Show the sidebar")}
              onClick={() => (roomy ? sidebarFolded.set(false) : setDrawerAt(here))}
            />
            <Brand config={config} />
            <IconButton icon={SquarePen} label={say("New conversation")} onClick={() => newConversation()} />
            {framed && parent !== window && (
              <IconButton icon={X} label={say("Close")} onClick={() => tellSite("close")} />
            )}
          </header>
        )}
        <Screen here={visitor && here.section !== "chat" ? { section: "chat" } : here} config={config} />
      </div>
      {!visitor && <DropTarget />}
    </div>
  );
}

function Screen({ here: { section, id }, config }: { here: Place; config: Config }) {
  if (section === "chat") return <Chat thread={threadOf(id)} config={config} />;
  if (section === "files") return <FilesPage id={id} />;
  if (section === "review") return <ReviewPage tab={id} config={config} />;
  if (!id) return <NewRun config={config} />;
  return section === "tasks" ? (
    <TaskRunPage key={id} id={id} />
  ) : (
    <RunPage key={id} id={id} config={config} />
  );
}

/** The frame starts afresh on each page of the site, while the visitor is still in the same conversation. */
async function takeUpConversation(): Promise<void> {
  const [last] = await get<ConversationSummary[]>(route(["conversations"], { limit: 1 })).catch(() => []);
  const untouched = !place.get().id && !threadOf().get().turns.length && !threadOf().draft;
  if (last && untouched && Date.now() - Date.parse(last.updated) < STILL_TALKING_MILLISECONDS)
    go({ section: "chat", id: last.id });
}
