import { createFileRoute } from "@tanstack/react-router";
import { NotFound } from "@/ui/states";

export const Route = createFileRoute("/_app/$")({ component: () => <NotFound what="page" /> });
