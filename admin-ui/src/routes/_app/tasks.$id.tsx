import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/tasks/$id")({
  component: onDemand(() => import("@/features/tasks/TaskPage"), "TaskPage"),
});
