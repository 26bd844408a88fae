// What can be done to the selected entries.
import { Text } from "@mantine/core";
import { Archive, ArchiveRestore, Check, FolderInput } from "lucide-react";
import { useState } from "react";
import { EntryRestoreDocument, EntryReviewedDocument, type EntryRowFragment } from "@/graphql/generated";
import { mutate } from "@/graphql/useAction";
import { Action, needsEditor } from "@/ui/Action";
import { Problem } from "@/ui/states";
import { type DialogKind, EntriesDialog } from "./dialogs";
import classes from "./entries.module.css";
import { useBulk } from "./useBulk";

export function BulkBar({ entries, onSelect }: { entries: EntryRowFragment[]; onSelect: (ids: string[]) => void }) {
  const [dialog, setDialog] = useState<DialogKind>();
  const bulk = useBulk(entries, onSelect);
  const unavailable = needsEditor(entries.some(({ viewerCanEdit }) => viewerCanEdit));
  const unmarked = entries.some(({ needsReview }) => needsReview) ? null : "None of these is marked for review.";
  return (
    <section aria-label="Selection" className={classes.bulk}>
      <Problem errors={bulk.errors} />
      <Text fw={500} mr="xs">
        {entries.length.toLocaleString()} selected
      </Text>
      {entries.every(({ state }) => state === "ARCHIVED") ? (
        <Action
          icon={ArchiveRestore}
          keys="u"
          loading={bulk.busy}
          unavailable={unavailable}
          onClick={() => bulk.run((target) => mutate(EntryRestoreDocument, target))}
        >
          Restore
        </Action>
      ) : (
        <>
          <Action
            icon={Check}
            keys="r"
            loading={bulk.busy}
            unavailable={unavailable ?? unmarked}
            onClick={() => bulk.run((target) => mutate(EntryReviewedDocument, target))}
          >
            Reviewed
          </Action>
          <Action icon={FolderInput} keys="m" unavailable={unavailable} onClick={() => setDialog("move")}>
            Move
          </Action>
          <Action icon={Archive} keys="d" unavailable={unavailable} onClick={() => setDialog("archive")}>
            Archive
          </Action>
        </>
      )}
      <Action variant="subtle" color="gray" ml="auto" keys="escape" onClick={() => onSelect([])}>
        Deselect
      </Action>
      {dialog && (
        <EntriesDialog kind={dialog} entries={entries} onDone={onSelect} onClose={() => setDialog(undefined)} />
      )}
    </section>
  );
}
