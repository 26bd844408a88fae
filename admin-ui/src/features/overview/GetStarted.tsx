// The first steps, for a project that knows nothing yet.
import { Link } from "@tanstack/react-router";
import { useProject } from "@/shell/session";
import { Section } from "@/ui/Page";
import classes from "./overview.module.css";

export function GetStarted() {
  const params = { project: useProject().key };
  return (
    <Section title="Get started">
      <div className={classes.steps}>
        <Link to="/p/$project/new" params={params} className={classes.figure}>
          <b>Write the first entry</b>A rule, a fact or a pitfall that you keep telling your agent.
        </Link>
        <Link to="/settings" className={classes.figure}>
          <b>Connect an agent</b>One command, and it starts each session with what the team knows.
        </Link>
      </div>
    </Section>
  );
}
