import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/settings/connect")({
  component: onDemand(() => import("@/features/settings/Connect"), "Connect"),
});
