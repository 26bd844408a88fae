import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/passes/$id")({
  component: onDemand(() => import("@/features/passes/Passes"), "PassPage"),
});
