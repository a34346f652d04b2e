import type { Prompted } from "../api/types";

/** What a model or a tool was given. */
export function Messages({ messages }: Pick<Prompted, "messages">) {
  return messages.map(({ role, content }, index) => (
    <div key={index} className="message">
      <small>{role}</small>
      <pre dir="auto">{content}</pre>
    </div>
  ));
}
