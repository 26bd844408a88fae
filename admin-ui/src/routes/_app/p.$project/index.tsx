import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/")({
  component: onDemand(() => import("@/features/overview/Overview"), "Overview"),
});
