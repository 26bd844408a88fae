import { createFileRoute } from "@tanstack/react-router";
import { InProject } from "@/shell/session";

export const Route = createFileRoute("/_app/p/$project")({ component: InProject });
