// A project's page.
import { useProject } from "@/shell/session";
import { Page } from "@/ui/Page";

export function Overview() {
  const project = useProject();
  return <Page title={project.name}>{project.key}</Page>;
}
