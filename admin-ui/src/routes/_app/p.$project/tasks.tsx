import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";
import { oneOf } from "@/ui/search";

export const Route = createFileRoute("/_app/p/$project/tasks")({
  validateSearch: (search): { state?: "open" | "ended" } => ({ state: oneOf(search.state, ["open", "ended"]) }),
  component: lazyRouteComponent(() => import("@/features/tasks/Tasks"), "Tasks"),
});
