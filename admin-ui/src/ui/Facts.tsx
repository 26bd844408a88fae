// Labelled values, and rows that unfold.
import { createLink } from "@tanstack/react-router";
import { ChevronRight } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import classes from "./facts.module.css";

/** Leaves out the facts that have no value. */
export function Facts({ facts, inline }: { facts: Record<string, ReactNode>; inline?: boolean }) {
  return (
    <dl className={classes.facts} data-inline={inline}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A bordered stack of Rows and Folds. */
export const Rows = ({ children }: { children: ReactNode }) => <div className={classes.rows}>{children}</div>;

export const Row = ({ children }: { children: ReactNode }) => <div className={classes.line}>{children}</div>;

/** A row's title. A click anywhere on the row follows it, except on a control with `pos="relative"` after it. */
export const RowLink = createLink((props: ComponentProps<"a">) => (
  <a dir="auto" {...props} className={classes.rowLink} />
));

/** The part of a row that gives way when space is short. */
export const Clip = ({ children, muted }: { children: ReactNode; muted?: boolean }) => (
  <span dir="auto" className={classes.clip} data-muted={muted}>
    {children}
  </span>
);

/** With a `width`, it lines up as a column. */
export const Muted = ({ children, wideOnly, width }: { children: ReactNode; wideOnly?: boolean; width?: number }) => (
  <span className={classes.muted} data-wide-only={wideOnly} style={{ minWidth: width }}>
    {children}
  </span>
);

/** Its content is mounted only while it is open, so it may fetch or compute. */
export function Fold({ summary, open = false, children }: { summary: ReactNode; open?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(open);
  return (
    <details className={classes.fold} open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className={classes.line}>
        <ChevronRight />
        {summary}
      </summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}

/** Text shown exactly as it is. */
export const Verbatim = ({ children }: { children: string }) => <pre className={classes.verbatim}>{children}</pre>;
