import { say } from "../parts/phrases";
import { visitorKey } from "./frame";
import type { Problem } from "./types";

/** The server's own reply to a request that failed. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly problem?: Problem,
  ) {
    super(message);
  }
}

/** The address of an API route. It is relative, so the page can only ever talk to its own server. */
export function route(parts: (string | number)[], query?: Record<string, string | number | boolean>): string {
  const search = new URLSearchParams(Object.entries(query ?? {}).map(([key, value]) => [key, `${value}`]));
  return `api/${parts.map(encodeURIComponent).join("/")}${query ? `?${search}` : ""}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

interface Sending {
  method?: "POST" | "PUT" | "PATCH" | "DELETE";
  body?: object;
  accept?: string;
  signal?: AbortSignal;
}

export async function request(
  url: string,
  { method, body, accept, signal }: Sending = {},
): Promise<Response> {
  const isForm = body instanceof FormData;
  const headers = {
    ...(accept && { Accept: accept }),
    ...(body && !isForm && { "Content-Type": "application/json" }),
    ...(visitorKey && { "Factwalk-Visitor": visitorKey }),
  };
  const response = await fetch(url, {
    method,
    headers,
    signal,
    body: isForm ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error(say("The server cannot be reached."));
  });
  if (response.ok) return response;
  const { status } = response;
  if (status === 401)
    throw new Refusal("The server asks for its token. Reload the page to enter it.", status);
  const reply = (await response.json().catch(() => null)) as { error?: Problem } | null;
  // Anything else is a proxy's own page.
  const other =
    status >= 502 ? say("The server cannot be reached.") : `The server replied with status ${status}.`;
  throw new Refusal(reply?.error?.message ?? other, status, reply?.error);
}

export async function get<T>(url: string, signal?: AbortSignal): Promise<T> {
  return (await request(url, { signal })).json() as Promise<T>;
}

export function send(method: Sending["method"], url: string, body?: object): Promise<Response> {
  return request(url, { method, body });
}

/** The events of a job. EventSource cannot POST, so the stream is read here. */
export async function* events<T>(url: string, body: object, signal: AbortSignal): AsyncGenerator<T> {
  const response = await request(url, { method: "POST", accept: "text/event-stream", body, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  while (reader) {
    const chunk = await reader.read().catch(() => null);
    if (!chunk || chunk.done) return;
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length)) as T;
    }
  }
}
