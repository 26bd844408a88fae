// What to enter in the forge, in the forge's own words.
import { Copyable } from "@/features/settings/Copyable";
import type { Forge } from "@/graphql/generated";
import { Callout } from "@/ui/states";
import classes from "./webhooks.module.css";

export const FORGES = {
  GITHUB: {
    name: "GitHub",
    open: "Settings → Webhooks → Add webhook",
    url: "Payload URL",
    secret: "Secret",
    events: "Issue comments, Pull requests, Pull request reviews and Pull request review comments",
    team: "The repository's owner, members and collaborators count as people.",
  },
  GITLAB: {
    name: "GitLab",
    open: "Settings → Webhooks → Add new webhook",
    url: "URL",
    secret: "Signing token, or else Secret token",
    events: "Comments and Merge request events",
    team: "GitLab doesn't say who has write access. Those count who have merged, or opened a merge request from the project's own branch, in the last 90 days.",
  },
};

export function ForgeSteps({ forge, url, secret }: { forge: Forge; url: string; secret?: string | null }) {
  const words = FORGES[forge];
  const isLocal = /^(localhost|127\.|\[::1\])/.test(new URL(url).hostname);
  return (
    <ol className={classes.steps}>
      <li>
        In the repository, open <b>{words.open}</b>.
      </li>
      <li>
        Enter this as the <b>{words.url}</b>.<Copyable what="URL">{url}</Copyable>
        {isLocal && (
          <Callout>
            {words.name} can't reach this machine's own address. Set HARDWON_PUBLIC_URL to one that it can.
          </Callout>
        )}
      </li>
      <li>
        Enter {secret ? "this" : "the secret"} as the <b>{words.secret}</b>.{" "}
        {secret ? "It is not shown again." : "It was shown once. If it is lost, make a new one."}
        {secret && <Copyable what="secret">{secret}</Copyable>}
      </li>
      <li>
        Choose the events <b>{words.events}</b>, and save.
      </li>
    </ol>
  );
}
