// Drop files or a repository, see what would come in, then import it.
import { Checkbox, Progress, Text } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { EntryLines } from "@/features/entries/parts";
import { ScopeSelect } from "@/features/entries/ScopeSelect";
import { refresh } from "@/graphql/client";
import type { EntryRowFragment } from "@/graphql/generated";
import { useProject, useSession } from "@/shell/session";
import { Action, needsEditor } from "@/ui/Action";
import { Fold, Rows } from "@/ui/Facts";
import { plural } from "@/ui/format";
import { Page } from "@/ui/Page";
import { Callout, Problem } from "@/ui/states";
import { DropZone } from "./DropZone";
import type { Dropped } from "./dropped";
import classes from "./import.module.css";
import { changes, Preview, tally } from "./Preview";
import { apply, leftovers, type Report, type Row, readFiles, type Scope } from "./requests";

type Choice = { dropped: Dropped[]; all: boolean; target: Scope };
type Shown = Choice & { rows: Row[]; imported: boolean; left: EntryRowFragment[] };

export function Import() {
  const project = useProject();
  const { projects } = useSession();
  const [shown, setShown] = useState<Shown>();
  const [except, setExcept] = useState<ReadonlySet<string>>(new Set());
  const [progress, setProgress] = useState<{ label: string; percent: number }>();
  const [problem, setProblem] = useState<string>();

  const step = (label: string): Report => {
    setProgress({ label, percent: 0 });
    return (done, total) => setProgress({ label, percent: (100 * done) / total });
  };

  async function attempt(work: () => Promise<Shown>, advice = "") {
    setProblem(undefined);
    try {
      setShown(await work());
      setExcept(new Set());
    } catch (error) {
      setProblem(`${(error as Error).message} ${advice}`);
    }
    setProgress(undefined);
  }

  const preview = (choice: Omit<Choice, "dropped"> & { dropped: Dropped[] | Promise<Dropped[]> }) =>
    attempt(async () => {
      const reading = step("Reading files");
      const dropped = await choice.dropped;
      const read = await readFiles(dropped, choice.all, reading);
      const rows = await apply(read, choice.target, true, new Set(), step("Comparing with the base"));
      return { ...choice, dropped, rows, imported: false, left: await leftovers(read, choice.target) };
    });

  const confirm = (choice: Shown) =>
    attempt(async () => {
      const rows = await apply(choice.rows, choice.target, false, except, step("Importing")).finally(refresh);
      return { ...choice, rows, imported: true };
    }, "Some entries may have come in. Importing again adds only the rest.");

  const count = shown?.rows.filter((row) => changes(row) && !except.has(row.id)).length ?? 0;
  const pending = shown && !shown.imported ? shown : undefined;
  return (
    <Page
      title="Import"
      width="full"
      actions={
        shown && (
          <>
            <Action unavailable={progress?.label} onClick={() => setShown(undefined)}>
              Choose other files
            </Action>
            {pending && (
              <Action
                primary
                unavailable={progress?.label ?? (count ? null : "Nothing here is new or changed.")}
                onClick={() => confirm(pending)}
              >
                {`Import ${plural(count, "entry", "entries")}`}
              </Action>
            )}
          </>
        )
      }
      toolbar={
        pending && (
          <>
            <ScopeSelect
              aria-label="Import into"
              disabled={!!progress}
              value={pending.target}
              onChange={(target) => target && preview({ ...pending, target })}
            />
            {pending.dropped.some(({ path }) => path.includes("/")) && (
              <Checkbox
                label="Import all Markdown and CSV files"
                disabled={!!progress}
                checked={pending.all}
                onChange={(event) => preview({ ...pending, all: event.currentTarget.checked })}
              />
            )}
            <Text c="dimmed" ml="auto">
              {tally(pending.rows, except)}.{!progress && " Nothing is saved yet."}
            </Text>
          </>
        )
      }
    >
      <div className={classes.notices} role="status">
        {progress && (
          <div>
            <Text c="dimmed">{progress.label}…</Text>
            <Progress value={progress.percent} aria-label={progress.label} />
          </div>
        )}
        {problem && <Problem errors={[{ message: problem }]} />}
        {shown?.imported && (
          <Callout
            tone="good"
            title="Imported"
            action={
              <Onward
                project={projects.find(({ id }) => id === shown.target.id)?.key ?? project.key}
                rows={shown.rows}
              />
            }
          >
            {tally(shown.rows, except)}.
          </Callout>
        )}
        {!!shown?.left.length && (
          <Rows>
            <Fold
              summary={`No longer in these files, but given to agents until archived: ${plural(shown.left.length, "entry", "entries")}`}
            >
              <EntryLines entries={shown.left} />
            </Fold>
          </Rows>
        )}
      </div>
      {shown ? (
        <Preview rows={shown.rows} except={except} onExcept={pending && !progress ? setExcept : undefined} />
      ) : (
        <DropZone
          unavailable={progress?.label ?? needsEditor(project.viewerCanEdit)}
          onFiles={(dropped) => preview({ dropped, all: false, target: { kind: "PROJECT", id: project.id } })}
        />
      )}
    </Page>
  );
}

function Onward({ project, rows }: { project: string; rows: Row[] }) {
  return (
    <>
      <Link to="/p/$project/entries" params={{ project }}>
        See the entries
      </Link>
      {rows.some(({ outcome }) => outcome === "PROPOSED") && <Link to="/inbox">Review the proposals</Link>}
    </>
  );
}
