import { route } from "../api/client";
import type { Status } from "../api/types";
import { Failure } from "../parts/Failure";
import { ProgressBar } from "../parts/ProgressBar";
import { useCurrent } from "../state/useFetched";

const anyLoading = ({ models }: Status) => models.some(({ state }) => state === "loading");
const LOADING = { task: "Loading the model", done: 0, total: null, unit: "" };

/** The model's download or failure, which begins before any question does. */
export function ModelProgress({ model }: { model: string }) {
  const { data } = useCurrent(route(["status"]), anyLoading);
  const status = data?.models.find(({ id }) => id === model);
  if (status?.state === "loading") return <ProgressBar progress={status.progress ?? LOADING} />;
  if (status?.state === "failed")
    return <Failure message={status.error ?? "The model could not be loaded."} />;
  return null;
}
