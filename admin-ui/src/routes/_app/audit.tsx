import { createFileRoute } from "@tanstack/react-router";
import { readFilters } from "@/features/audit/filters";
import { onDemand } from "@/ui/onDemand";

export const Route = createFileRoute("/_app/audit")({
  validateSearch: readFilters,
  component: onDemand(() => import("@/features/audit/AuditLog"), "AuditLog"),
});
