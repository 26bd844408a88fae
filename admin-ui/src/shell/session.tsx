// Who is signed in, and which project they are looking at.
import { Outlet, useParams } from "@tanstack/react-router";
import { createContext, use, useEffect } from "react";
import { type SessionQuery, SpacesDocument } from "@/graphql/generated";
import { usePages } from "@/graphql/usePages";
import { NotFound } from "@/ui/states";
import { createStore } from "@/ui/store";

export type Project = SessionQuery["projects"]["nodes"][number];

type Session = { viewer: SessionQuery["viewer"]; projects: Project[]; project?: Project };

/** `project` is the one in the URL, or else the last one visited. */
export const SessionContext = createContext<Session | null>(null);

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("Only routes under _app have a session.");
  return session;
}

/** For screens under /p/$project. */
export const useProject = () => useSession().project as Project;

export const useSpaces = () => usePages(SpacesDocument, {}, (data) => data.spaces, { all: true }).nodes;

const LAST_PROJECT = "hardwon.project";
export const lastProject = createStore(localStorage.getItem(LAST_PROJECT));
lastProject.subscribe(() => localStorage.setItem(LAST_PROJECT, lastProject.get() ?? ""));

/** Points the sidebar at the project that the thing on screen belongs to. */
export function useFollowProject(key: string | undefined) {
  useEffect(() => {
    if (key) lastProject.set(key);
  }, [key]);
}

export function InProject() {
  const key = useParams({ strict: false }).project;
  return useSession().project?.key === key ? <Outlet key={key} /> : <NotFound what="project" />;
}
