import { PanelLeft, SquarePen } from "lucide-react";
import { useState } from "react";
import { route } from "../api/client";
import type { Config } from "../api/types";
import { Chat } from "../chat/Chat";
import { Failure } from "../parts/Failure";
import { IconButton } from "../parts/IconButton";
import { NewRun } from "../research/NewRun";
import { RunPage } from "../research/RunPage";
import { type Place, place } from "../state/place";
import { mediaQuery, remembered, revision, useStore } from "../state/store";
import { newConversation, threadOf } from "../state/thread";
import { useFetched } from "../state/useFetched";
import { TaskRunPage } from "../tasks/TaskRunPage";
import { Brand, Sidebar } from "./Sidebar";

const roomForSidebar = mediaQuery("(min-width: 1180px)");
const sidebarFolded = remembered("folded", false);

export function App() {
  const here = useStore(place);
  const {
    data: config,
    error,
    reload,
  } = useFetched<Config>(route(["config"]), { version: useStore(revision) });
  const roomy = useStore(roomForSidebar);
  const folded = useStore(sidebarFolded);
  // Without room, the sidebar is a drawer, which closes when the user goes somewhere.
  const [drawerAt, setDrawerAt] = useState<Place>();
  const open = roomy ? !folded : drawerAt === here;
  const toggle = () => (roomy ? sidebarFolded.set(open) : setDrawerAt(open ? undefined : here));

  if (!config) return error ? <Failure message={error} onRetry={reload} /> : null;
  return (
    <div className="app">
      {open && <Sidebar config={config} drawer={!roomy} onClose={toggle} />}
      <div className="workspace" inert={open && !roomy}>
        {!(open && roomy) && (
          <header className="topbar">
            <IconButton icon={PanelLeft} label="Show the sidebar" onClick={toggle} />
            <Brand />
            <IconButton icon={SquarePen} label="New conversation" onClick={newConversation} />
          </header>
        )}
        {here.section === "chat" ? (
          <Chat thread={threadOf(here.id)} config={config} />
        ) : here.section === "tasks" && here.id ? (
          <TaskRunPage key={here.id} id={here.id} />
        ) : here.id ? (
          <RunPage key={here.id} id={here.id} config={config} />
        ) : (
          <NewRun config={config} />
        )}
      </div>
    </div>
  );
}
