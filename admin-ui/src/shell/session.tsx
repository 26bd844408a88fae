// Who is signed in, and which project they are looking at.
import { Outlet, useParams } from "@tanstack/react-router";
import { createContext, use } from "react";
import type { SessionQuery } from "@/graphql/generated";
import { NotFound } from "@/ui/states";

export type Project = SessionQuery["projects"][number];

/** `project` is the one in the URL, or else the last one visited. */
export const SessionContext = createContext<(SessionQuery & { project?: Project }) | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("Only routes under _app have a session.");
  return session;
}

/** For screens under /p/$project. */
export const useProject = () => useSession().project as Project;

export function InProject() {
  const key = useParams({ strict: false }).project;
  return useSession().project?.key === key ? <Outlet key={key} /> : <NotFound what="project" />;
}
