// The first steps, for as long as they are still to be taken.
import { Link } from "@tanstack/react-router";
import { useQuery } from "urql";
import { ConnectedDocument } from "@/graphql/generated";
import { useProject } from "@/shell/session";
import { Section } from "@/ui/Page";
import classes from "./overview.module.css";

export function GetStarted({ hasEntries }: { hasEntries: boolean }) {
  const params = { project: useProject().key };
  const [{ data }] = useQuery({ query: ConnectedDocument });
  const isConnected = data?.tokens.nodes.some(({ kind, lastUsedAt }) => kind !== "PERSONAL" && lastUsedAt);
  if (!data || (hasEntries && isConnected)) return null;
  return (
    <Section title="Get started">
      <div className={classes.steps}>
        {!hasEntries && (
          <Link to="/p/$project/new" params={params} className={classes.figure}>
            <b>Write the first entry</b>A rule, a fact or a pitfall that you keep telling your agent.
          </Link>
        )}
        {!hasEntries && (
          <Link to="/p/$project/import" params={params} className={classes.figure}>
            <b>Import what you have</b>AGENTS.md, CLAUDE.md, Cursor's rules, or any folder of Markdown.
          </Link>
        )}
        {!isConnected && (
          <Link to="/settings/connect" className={classes.figure}>
            <b>Connect an agent</b>One command, and it starts each session with what the team knows.
          </Link>
        )}
      </div>
    </Section>
  );
}
