import { FileUp, MessageSquare, Square } from "lucide-react";
import { route } from "../api/client";
import type { Upload } from "../api/types";
import { Failure } from "../parts/Failure";
import { ProgressBar } from "../parts/ProgressBar";
import { Select } from "../parts/Select";
import { useStore } from "../state/store";
import { newConversation } from "../state/thread";
import { useCurrent } from "../state/useFetched";
import { options, read, reading, stopReading } from "./reading";

export function FilesPage({ id }: { id?: string }) {
  return <main className="form-page">{id ? <Report key={id} id={id} /> : <Chooser />}</main>;
}

function Chooser() {
  const { files, progress, error } = useStore(reading);
  return (
    <div className="welcome">
      <h2>Ask about your own files</h2>
      <p className="lead">
        Workbooks, tables, databases and graph files are imported. The model reads documents, which takes
        longer. Files that are added together become one graph.
      </p>
      {progress ? (
        <>
          <ProgressBar progress={progress} />
          <button className="button" onClick={stopReading}>
            <Square /> Stop
          </button>
        </>
      ) : (
        <>
          <label className="chooser">
            <FileUp /> Drop files anywhere on the page, or choose them
            <input
              type="file"
              multiple
              className="unseen"
              onChange={({ target }) => {
                void read([...(target.files ?? [])]);
                target.value = "";
              }}
            />
          </label>
          {error && <Failure message={error} onRetry={() => void read(files)} />}
          <Options />
        </>
      )}
    </div>
  );
}

function Options() {
  const chosen = useStore(options);
  const select = (name: "dates" | "decimal", label: string, values: string[]) => (
    <Select
      label={label}
      value={chosen[name]}
      options={["", ...values].map((id) => ({ id, label: id || "as the file shows" }))}
      onChange={(value) => options.set({ ...chosen, [name]: value })}
    />
  );
  const text = (name: "encoding" | "map", label: string, example: string) => (
    <label className="field">
      <span>{label}</span>
      <input
        placeholder={example}
        value={chosen[name]}
        onChange={({ target }) => options.set({ ...chosen, [name]: target.value })}
      />
    </label>
  );
  return (
    <details open={Object.values(chosen).some(Boolean) || undefined}>
      <summary>How they are read</summary>
      <div className="pair">
        {select("dates", "Dates (--dates)", ["day-first", "month-first"])}
        {select("decimal", "Decimal mark (--decimal)", ["point", "comma"])}
        {text("encoding", "Encoding (--encoding)", "windows-1250")}
        {text("map", "Rules (--map)", "orders.code=text; notes=skip")}
      </div>
    </details>
  );
}

function Report({ id }: { id: string }) {
  const { data, error, reload } = useCurrent<Upload[]>(route(["uploads"]));
  const upload = data?.find((one) => one.id === id);
  return (
    <div className="welcome">
      {error && <Failure message={error} onRetry={reload} />}
      {data && !upload && <p className="lead">These files have been deleted.</p>}
      {upload && (
        <>
          <h2 dir="auto">{upload.label}</h2>
          {upload.files.length > 1 && <p className="lead">{upload.files.join(", ")}</p>}
          <button className="button primary" autoFocus onClick={() => newConversation(id)}>
            <MessageSquare /> Ask about it
          </button>
          <pre className="how-read" role="region" aria-label="How it was read" tabIndex={0}>
            {upload.report.map((line, index) => (
              <span key={index} className={line.startsWith(" ") ? undefined : "sentence"}>
                {line}
              </span>
            ))}
          </pre>
        </>
      )}
    </div>
  );
}
