// What stands in for content: loading, nothing, or a failure.
import { Button, Loader } from "@mantine/core";
import { CircleAlert, CircleCheck, CloudOff, Info, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { CombinedError } from "urql";
import { explain, refresh } from "@/graphql/client";
import classes from "./ui.module.css";

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode };

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className={classes.empty}>
      <Icon />
      <strong>{title}</strong>
      <div>{children}</div>
      {action && <div style={{ marginTop: 10 }}>{action}</div>}
    </div>
  );
}

/** Stands in for a query's data until it comes: `if (!data) return <Pending error={error} />`. */
export function Pending({ error }: { error?: CombinedError }) {
  if (!error)
    return (
      <div className={classes.loading} role="status" aria-label="Loading">
        <Loader size="sm" color="gray" />
      </div>
    );
  return (
    <Empty
      icon={error.networkError ? CloudOff : CircleAlert}
      title="This could not be loaded"
      action={<Button onClick={refresh}>Try again</Button>}
    >
      {explain(error)}
    </Empty>
  );
}

export function NotFound({ what }: { what: string }) {
  return (
    <Empty icon={SearchX} title={`No such ${what}`}>
      It doesn't exist, or you don't have access to it.
    </Empty>
  );
}

export function Crashed({ error }: { error: unknown }) {
  return (
    <Empty
      icon={CircleAlert}
      title="This screen could not be shown"
      action={<Button onClick={() => location.reload()}>Reload the page</Button>}
    >
      If the server has just been upgraded, reloading is all it takes. <small>{String(error)}</small>
    </Empty>
  );
}

const TONES = { accent: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

type CalloutProps = { tone?: keyof typeof TONES; title?: string; action?: ReactNode; children?: ReactNode };

export function Callout({ tone = "accent", title, action, children }: CalloutProps) {
  const Icon = TONES[tone];
  return (
    <div
      className={classes.callout}
      style={{ background: `var(--${tone}-soft)` }}
      role={tone === "bad" ? "alert" : undefined}
    >
      <Icon color={`var(--${tone})`} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

/** A refusal, shown where it happened. */
export function Problem({ errors }: { errors: readonly { message: string }[] }) {
  const messages = [...new Set(errors.map(({ message }) => message))];
  if (!messages.length) return null;
  return (
    <Callout tone="bad">
      {messages.map((message) => (
        <div key={message}>{message}</div>
      ))}
    </Callout>
  );
}
