import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";
import { oneOf } from "@/ui/search";

export const Route = createFileRoute("/_app/p/$project/tasks")({
  validateSearch: (search): { state?: "open" | "ended" } => ({ state: oneOf(search.state, ["open", "ended"]) }),
  component: onDemand(() => import("@/features/tasks/Tasks"), "Tasks"),
});
