import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/projects/")({
  component: onDemand(() => import("@/features/settings/Projects"), "Projects"),
});
