import { createFileRoute, lazyRouteComponent } from "@tanstack/react-router";

export const Route = createFileRoute("/_app/tasks/$id")({
  component: lazyRouteComponent(() => import("@/features/tasks/TaskPage"), "TaskPage"),
});
