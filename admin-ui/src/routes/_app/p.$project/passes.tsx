import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/passes")({
  component: onDemand(() => import("@/features/passes/Passes"), "Passes"),
});
