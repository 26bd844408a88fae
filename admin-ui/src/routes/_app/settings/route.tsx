import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings")({
  component: onDemand(() => import("@/features/settings/Settings"), "Settings"),
});
