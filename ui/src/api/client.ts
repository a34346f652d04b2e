import type { Ask, StreamEvent } from "./types";

const UNREACHABLE = "The server cannot be reached. Is factwalk serve still running?";

/** The address of an API route. It is relative, so the page can only ever talk to its own server. */
export function route(parts: (string | number)[], query?: Record<string, string | number>): string {
  const search = new URLSearchParams(Object.entries(query ?? {}).map(([key, value]) => [key, `${value}`]));
  return `api/${parts.map(encodeURIComponent).join("/")}${query ? `?${search}` : ""}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("The server asks for its token. Reload the page to enter it.");
  const body = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
  throw new Error(body?.error?.message ?? `The server replied with status ${response.status}.`);
}

export async function get<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await request(url, { signal })).json() as Promise<T>;
}

export function send(method: "POST" | "PATCH" | "DELETE", url: string, body?: object): Promise<Response> {
  const headers = body && { "Content-Type": "application/json" };
  return request(url, { method, headers, body: JSON.stringify(body) });
}

/** The events of one question. EventSource cannot POST, so the stream is read here. */
export async function* askEvents(ask: Ask, signal: AbortSignal): AsyncGenerator<StreamEvent> {
  const headers = { "Content-Type": "application/json", Accept: "text/event-stream" };
  const response = await request(route(["ask"]), {
    method: "POST",
    headers,
    body: JSON.stringify(ask),
    signal,
  });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const chunk = await reader.read().catch(() => null);
    if (!chunk || chunk.done) return;
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length)) as StreamEvent;
    }
  }
}
