import { CircleAlert } from "lucide-react";
import { say } from "./phrases";

export function Failure({ message, onRetry }: { message: string; onRetry?: () => void }) {
  return (
    <div className="failure" role="alert">
      <CircleAlert />
      <p>{message}</p>
      {onRetry && (
        <button className="button" onClick={onRetry}>
          {say("Try again")}
        </button>
      )}
    </div>
  );
}
