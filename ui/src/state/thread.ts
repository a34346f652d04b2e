import { events, get, messageOf, Refusal, route, send } from "../api/client";
import type { Ask, Conversation, SavedTurn, StreamEvent } from "../api/types";
import { say } from "../parts/phrases";
import { go, place } from "./place";
import { revise } from "./revision";
import { remembered, Store } from "./store";
import { advanced, restored, type Turn } from "./turn";

const POLL_MILLISECONDS = 1000;
let keys = 0;

/** What has been typed and not yet asked, by conversation. A new one has the empty id. */
export const drafts = remembered<Record<string, string | undefined>>("drafts", {}, "sessionStorage");

interface ThreadState {
  turns: Turn[];
  loading?: boolean;
  error?: string;
  /** It was deleted elsewhere, or has expired. */
  gone?: boolean;
}

/** One conversation. It goes on receiving its answer while the user looks at another. */
export class Thread extends Store<ThreadState> {
  readonly key = keys++;
  private asking?: AbortController;
  private poll?: number;

  /** `graph` is that of a new conversation, where it is not the usual one. */
  constructor(
    public id?: string,
    readonly graph?: string,
  ) {
    super({ turns: [], loading: id !== undefined });
  }

  get draft(): string {
    return drafts.get()[this.id ?? ""] ?? "";
  }

  setDraft(text: string): void {
    drafts.set({ ...drafts.get(), [this.id ?? ""]: text || undefined });
  }

  async load(): Promise<void> {
    if (!this.id || this.asking) return;
    const before = this.get();
    const loaded = await get<Conversation>(route(["conversations", this.id])).then(
      ({ turns }): ThreadState => ({ turns: merged(before.turns, turns) }),
      (error: unknown): ThreadState =>
        error instanceof Refusal && error.status === 404
          ? { turns: [], gone: true }
          : { turns: before.turns, error: before.turns.at(-1)?.error ? undefined : messageOf(error) },
    );
    if (this.asking) return;
    // What came meanwhile may be older or newer than this.
    if (this.get() !== before) return this.load();
    this.set(loaded);
    clearTimeout(this.poll);
    // It was asked in another tab, or just before a reload.
    if (loaded.turns.some(({ status }) => status === "running"))
      this.poll = setTimeout(() => void this.load(), POLL_MILLISECONDS);
  }

  /** With `again`, the question takes the place of the last turn, unless another tab has asked since. */
  async ask(ask: Ask & Pick<Turn, "question" | "graph" | "seeds">, again = false): Promise<void> {
    if (this.asking) return;
    const { signal } = (this.asking = new AbortController());
    const { question, graph, seeds } = ask;
    const { turns } = this.get();
    const old = again ? turns.at(-1) : undefined;
    const earlier = turns.filter((turn) => turn !== old);
    const replaces = old?.id ?? old?.replaces;
    const key = `asked-${keys++}`;
    let turn: Turn = { key, question, graph, seeds, replaces, status: "running", steps: [], written: "" };
    const show = (next: Turn) => {
      // An answer stays until there is a new one.
      const kept = old?.answer && (next.status === "stopped" || next.status === "failed") ? [old] : [];
      this.set({ turns: [...earlier, ...kept, (turn = next)] });
    };

    if (this.draft.trim() === question) this.setDraft("");
    show(turn);
    let error = say("The connection was lost before the answer came.");
    const body = { ...ask, conversation: this.id, retry: replaces !== undefined, turn: replaces };
    try {
      for await (const event of events<StreamEvent>(route(["ask"]), body, signal)) {
        if (event.event === "started") this.begin(event.conversation);
        if (event.event === "answer" || event.event === "error") this.asking = undefined;
        show(advanced(turn, event));
      }
    } catch (failure) {
      error = messageOf(failure);
    }
    if (turn.status === "running") {
      this.asking = undefined;
      show(signal.aborted ? { ...turn, status: "stopped" } : { ...turn, status: "failed", error });
    }
    if (turn.id !== undefined) revise();
    // The server never got it, so only the draft outlasts this page.
    else if (!this.draft && replaces === undefined) this.setDraft(question);
  }

  stop(): void {
    if (this.asking) this.asking.abort();
    else if (this.id) {
      send("POST", route(["conversations", this.id, "stop"])).catch((error: unknown) =>
        this.set({ ...this.get(), error: messageOf(error) }),
      );
    }
  }

  private begin(id: string): void {
    if (!this.id) {
      const typed = blank === this ? this.draft : "";
      if (typed) this.setDraft("");
      threads.set((this.id = id), this);
      this.setDraft(typed);
    }
    if (blank === this) {
      blank = new Thread();
      if (place.get().section === "chat" && !place.get().id) go({ section: "chat", id }, "replaceState");
    }
    revise();
  }
}

/** The saved turns, and after them those that the server never got. What has not changed stays the same object. */
function merged(shown: Turn[], saved: SavedTurn[]): Turn[] {
  const turns = saved.map((turn) => {
    const own = shown.find(({ id }) => id === turn.id);
    if (!own) return restored(turn);
    // The server hears of a stop a moment later.
    if (own.status === "stopped" && turn.status === "running") return own;
    // To the server, a lost connection looks like a stop.
    if (own.status === "failed" && turn.status === "stopped") return own;
    const same = own.answer && (own.rating ?? null) === turn.rating;
    return same ? own : { ...restored(turn), key: own.key };
  });
  const askedSince = (question: string) =>
    turns.some((turn) => turn.question === question && !shown.some(({ id }) => id === turn.id));
  const unsent = shown.filter(({ id }, at) => id === undefined && shown.slice(at).every((turn) => !turn.id));
  return [...turns, ...unsent.filter(({ question }) => !askedSince(question))];
}

const threads = new Map<string, Thread>();
let blank = new Thread();

export function threadOf(id?: string): Thread {
  if (!id) return blank;
  const thread = threads.get(id) ?? new Thread(id);
  threads.set(id, thread);
  return thread;
}

/** Only this conversation is on `graph`. The next one is on the usual graph again. */
export function newConversation(graph?: string): Thread {
  blank = new Thread(undefined, graph);
  go({ section: "chat" });
  return blank;
}
