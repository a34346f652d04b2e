import { askEvents, get, messageOf, route, send } from "../api/client";
import type { Choices, Conversation } from "../api/types";
import { go, place } from "./place";
import { revise, Store } from "./store";
import { advanced, restored, type Turn } from "./turn";

const POLL_MILLISECONDS = 1000;
let keys = 0;

interface ThreadState {
  turns: Turn[];
  loading?: boolean;
  error?: string;
}

/** One conversation. It goes on receiving its answer while the user looks at another. */
export class Thread extends Store<ThreadState> {
  readonly key = keys++;
  private asking?: AbortController;

  constructor(public id?: string) {
    super({ turns: [], loading: id !== undefined });
  }

  async load(): Promise<void> {
    if (!this.id || this.asking) return;
    const before = this.get();
    const loaded = await get<Conversation>(route(["conversations", this.id])).then(
      ({ turns }): ThreadState => ({ turns: turns.map(restored) }),
      (error: unknown): ThreadState => ({ turns: before.turns, error: messageOf(error) }),
    );
    if (this.get() !== before) return;
    this.set(loaded);
    // It was asked in another tab, or just before a reload.
    if (!loaded.error && loaded.turns.at(-1)?.status === "running") {
      setTimeout(() => void this.load(), POLL_MILLISECONDS);
    }
  }

  /** With `again`, the question takes the place of the last turn, unless another tab has asked since. */
  async ask(question: string, choices: Choices, seeds: string[] = [], again = false): Promise<void> {
    if (this.asking) return;
    const { signal } = (this.asking = new AbortController());
    const { turns } = this.get();
    const earlier = again ? turns.slice(0, -1) : turns;
    const retry = again && turns.at(-1)?.id !== undefined;
    const key = `asked-${keys++}`;
    let turn: Turn = {
      key,
      question,
      graph: choices.graph,
      seeds,
      status: "running",
      steps: [],
      written: "",
    };
    // Until the server has accepted it, the turn to replace is still the old one.
    if (retry) turn.id = turns.at(-1)?.id;
    const show = (next: Turn) => this.set({ turns: [...earlier, (turn = next)] });

    show(turn);
    let error = "The connection to the server was lost before the answer came.";
    try {
      for await (const event of askEvents(
        { ...choices, question, seeds, retry, turn: turn.id, conversation: this.id },
        signal,
      )) {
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
    if (retry && turn.status === "answered") await this.catchUp();
  }

  /** Shows the turns that another tab has added. */
  private async catchUp(): Promise<void> {
    const before = this.get();
    const saved = await get<Conversation>(route(["conversations", this.id ?? ""])).catch(() => undefined);
    if (!saved || this.get() !== before) return;
    const shown = new Map(before.turns.map((turn) => [turn.id, turn]));
    if (saved.turns.every(({ id }) => shown.has(id))) return;
    this.set({ turns: saved.turns.map((turn) => shown.get(turn.id) ?? restored(turn)) });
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
    if (this.id) return;
    threads.set((this.id = id), this);
    if (blank !== this) return;
    blank = new Thread();
    if (place.get().section === "chat" && !place.get().id) go({ section: "chat", id }, "replaceState");
    revise();
  }
}

const threads = new Map<string, Thread>();
let blank = new Thread();

export function threadOf(id?: string): Thread {
  if (!id) return blank;
  const thread = threads.get(id) ?? new Thread(id);
  threads.set(id, thread);
  return thread;
}

export function newConversation(): void {
  if (blank.get().turns.length) blank = new Thread();
  go({ section: "chat" });
}

export async function deleteConversation(id: string): Promise<void> {
  await send("DELETE", route(["conversations", id]));
  threads.delete(id);
  if (place.get().id === id) go({ section: "chat" }, "replaceState");
  revise();
}
