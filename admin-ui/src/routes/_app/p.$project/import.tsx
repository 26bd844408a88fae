import { createFileRoute } from "@tanstack/react-router";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/p/$project/import")({
  component: onDemand(() => import("@/features/import/Import"), "Import"),
});
