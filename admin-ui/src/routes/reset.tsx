import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/reset")({
  component: onDemand(() => import("@/features/signin/LinkPage"), "LinkPage"),
});
