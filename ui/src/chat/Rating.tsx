import { ThumbsDown, ThumbsUp } from "lucide-react";
import { route, send } from "../api/client";
import type { Answer } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { say } from "../parts/phrases";
import type { Turn } from "../state/turn";
import { useAttempt } from "../state/useAttempt";

export function Rating({
  answer: { conversation, turn },
  rating,
}: {
  answer: Answer;
  rating: Turn["rating"];
}) {
  const { attempt, error } = useAttempt();
  const url = route(["conversations", conversation, "turns", turn, "rating"]);
  const thumb = (value: "up" | "down") => ({
    "aria-pressed": rating === value,
    onClick: () => void attempt(send("PUT", url, { rating: rating === value ? null : value })),
  });
  return (
    <>
      <IconButton icon={ThumbsUp} label={say("Good answer")} {...thumb("up")} />
      <IconButton icon={ThumbsDown} label={say("Bad answer")} {...thumb("down")} />
      {error && <small role="alert">{error}</small>}
    </>
  );
}
