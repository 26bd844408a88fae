import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/join")({
  component: onDemand(() => import("@/features/signin/LinkPage"), "LinkPage"),
});
