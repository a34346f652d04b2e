import { FileSpreadsheet, FileUp, Inbox, Moon, PanelLeft, SquarePen, Sun, Telescope } from "lucide-react";
import type { KeyboardEvent } from "react";
import { route } from "../api/client";
import type { Config, RunSummary, Upload } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { say } from "../parts/phrases";
import { isActive, KINDS } from "../research/kinds";
import { switchTheme, theme } from "../state/appearance";
import { go } from "../state/place";
import { useStore } from "../state/store";
import { newConversation } from "../state/thread";
import { useCurrent } from "../state/useFetched";
import { TaskRunList } from "../tasks/TaskRunLinks";
import { Conversations } from "./Conversations";
import { Entry } from "./Entry";
import logo from "./logo.svg";

export function Brand({ config }: { config: Config }) {
  return (
    <h1 className="brand">
      <img src={logo} alt="" /> <bdi>{config.assistant.name || "factwalk"}</bdi>
    </h1>
  );
}

interface Props {
  config: Config;
  drawer: boolean;
  onClose: () => void;
}

export function Sidebar({ config, drawer, onClose }: Props) {
  const dark = useStore(theme) === "dark";
  const onKey = (event: KeyboardEvent) => {
    if (!drawer || event.key !== "Escape") return;
    event.stopPropagation();
    onClose();
  };
  return (
    <>
      {drawer && <div className="backdrop" onClick={onClose} />}
      <nav className={drawer ? "sidebar drawer" : "sidebar"} tabIndex={-1} onKeyDown={onKey}>
        <header>
          <Brand config={config} />
          <IconButton icon={PanelLeft} label={say("Hide the sidebar")} autoFocus={drawer} onClick={onClose} />
        </header>
        <button className="entry" onClick={() => newConversation()}>
          <SquarePen /> {say("New conversation")}
        </button>
        {!config.visitor && (
          <>
            <button className="entry" onClick={() => go({ section: "files" })}>
              <FileUp /> Add files
            </button>
            <button className="entry" onClick={() => go({ section: "research" })}>
              <Telescope /> New research
            </button>
            <button className="entry" onClick={() => go({ section: "review" })}>
              <Inbox /> Review
            </button>
          </>
        )}
        <div className="history">
          {!config.visitor && (
            <>
              <Uploads />
              <Runs />
              <TaskRunList />
            </>
          )}
          <Conversations />
        </div>
        <footer>
          {!config.visitor && (
            <a href="docs" target="_blank" rel="noopener">
              API
            </a>
          )}
          {!config.visitor && config.public && (
            <a href="window" target="_blank" rel="noopener">
              As a visitor
            </a>
          )}
          <small>{!config.visitor && config.version}</small>
          <IconButton
            icon={dark ? Sun : Moon}
            label={say(dark ? "Light theme" : "Dark theme")}
            onClick={switchTheme}
          />
        </footer>
      </nav>
    </>
  );
}

function Uploads() {
  const { data } = useCurrent<Upload[]>(route(["uploads"]));
  if (!data?.length) return null;
  return (
    <section aria-label="Files">
      <h2>Files</h2>
      <ul>
        {data.map(({ id, label }) => (
          <Entry
            key={id}
            to={{ section: "files", id }}
            title={label}
            icon={<FileSpreadsheet />}
            menu="Delete the files"
            url={route(["uploads", id])}
            renamable={false}
          />
        ))}
      </ul>
    </section>
  );
}

const anyActive = (runs: RunSummary[]) => runs.some(isActive);

function Runs() {
  const { data } = useCurrent(route(["runs"]), anyActive);
  if (!data?.length) return null;
  return (
    <section aria-label="Research runs">
      <h2>Research</h2>
      <ul>
        {data.map((run) => {
          const Icon = KINDS[run.kind].icon;
          return (
            <Entry
              key={run.id}
              to={{ section: "research", id: run.id }}
              title={run.title}
              icon={<Icon className={isActive(run) ? "pulsing" : undefined} />}
              menu="Rename or delete the run"
              url={route(["runs", run.id])}
              deletable={run.deletable}
            />
          );
        })}
      </ul>
    </section>
  );
}
