// Edits an entry. When it changes meanwhile, both texts are shown and the typing stays.
import { Comparison } from "@/features/entry/Comparison";
import { type EntryDetailFragment, EntryUpdateDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action } from "@/ui/Action";
import { Callout } from "@/ui/states";
import { fieldsOf, tidied, useDraft } from "./draft";
import classes from "./editor.module.css";
import { Form } from "./Form";

export default function EntryEditor({ entry, onDone }: { entry: EntryDetailFragment; onDone: () => void }) {
  const draft = useDraft(entry.id, fieldsOf(entry), entry.version);
  const update = useAction(EntryUpdateDocument);
  async function save(version: number) {
    if (!(await update.run({ id: entry.id, version, input: draft.changes })).ok) return;
    draft.forget();
    onDone();
  }

  const inConflict = entry.version > draft.version;
  const conflict = inConflict && (
    <>
      <Callout
        tone="warn"
        title="This entry changed while you were editing"
        action={
          <Action primary loading={update.busy} onClick={() => save(entry.version)}>
            Save mine over it
          </Action>
        }
      >
        Take what you want from theirs into the fields below. Fields that you haven't touched keep their change.
      </Callout>
      <div className={classes.pair}>
        <section aria-label="Their change" className={classes.side}>
          <h2>Their change, now version {entry.version}</h2>
          <Comparison before={draft.base} after={fieldsOf(entry)} />
        </section>
        <section aria-label="Your change" className={classes.side}>
          <h2>Your change, not saved yet</h2>
          <Comparison before={draft.base} after={tidied(draft.fields)} />
        </section>
      </div>
    </>
  );
  return (
    <Form
      draft={draft}
      action="Save"
      unavailable={inConflict ? "The entry has changed. Compare the two texts first." : null}
      state={{ ...update, errors: update.errors.filter(({ code }) => code !== "VERSION_CONFLICT") }}
      near={{ context: { projectId: entry.scope.project?.id }, excludeId: entry.id }}
      notice={
        <>
          {entry.state === "ARCHIVED" && (
            <Callout tone="warn" title="It has been archived, and can't be saved until it is restored">
              {entry.archiveReason}
            </Callout>
          )}
          {entry.needsReview && (
            <Callout tone="warn" title="Needs review, until its text is changed">
              {entry.reviewReason}
            </Callout>
          )}
          {entry.author.kind === "AI" && (
            <Callout>
              Once you change its text, type or triggers, this is your entry, and the AI can't rewrite it.
            </Callout>
          )}
          {conflict}
        </>
      }
      onSubmit={() => save(draft.version)}
      onCancel={onDone}
    />
  );
}
