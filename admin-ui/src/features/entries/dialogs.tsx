// The changes that need an answer first, for one entry or for a selection.
import { useState } from "react";
import {
  EntryArchiveDocument,
  EntryFlagDocument,
  EntryMoveDocument,
  type EntryRowFragment,
  type ScopeInput,
} from "@/graphql/generated";
import { mutate } from "@/graphql/useAction";
import { FormDialog, ReasonDialog } from "@/ui/FormDialog";
import { plural } from "@/ui/format";
import { toast } from "@/ui/toast";
import { ScopeSelect } from "./ScopeSelect";
import { useBulk } from "./useBulk";

export type DialogKind = "archive" | "move" | "flag";

type Props = {
  kind: DialogKind;
  entries: EntryRowFragment[];
  onClose: () => void;
  onDone?: (refused: string[]) => void;
};

const DONE = { archive: "Archived", move: "Moved", flag: "Marked" };

export function EntriesDialog({ kind, entries: chosen, onClose, onDone }: Props) {
  const [entries, setEntries] = useState(chosen);
  const [to, setTo] = useState<ScopeInput>();
  const what = entries.length === 1 ? "entry" : plural(entries.length, "entry", "entries");
  const named = entries.length === 1 ? `“${entries[0]?.title}”` : what;
  // Held as they were when the dialog opened, so that nobody archives a version that they haven't seen.
  const bulk = useBulk(entries, (refused) => {
    const done = entries.length - refused.length;
    if (done) toast(`${DONE[kind]} ${plural(done, "entry", "entries")}.`);
    onDone?.(refused);
    if (refused.length) setEntries(entries.filter(({ id }) => refused.includes(id)));
    else onClose();
  });

  if (kind === "move")
    return (
      <FormDialog
        title={`Move ${named}`}
        action={`Move ${what}`}
        unavailable={to ? null : "Choose a scope."}
        state={bulk}
        onClose={onClose}
        onSubmit={() => to && bulk.run((target) => mutate(EntryMoveDocument, { ...target, to }))}
      >
        <ScopeSelect label="Move to" value={to} onChange={setTo} data-autofocus />
      </FormDialog>
    );
  return kind === "archive" ? (
    <ReasonDialog
      title={`Archive ${named}`}
      action={`Archive ${what}`}
      hint="Agents stop seeing it, and get this reason if they try to write it again. You can restore it."
      state={bulk}
      onClose={onClose}
      onSubmit={(reason) => bulk.run((target) => mutate(EntryArchiveDocument, { ...target, reason }))}
    />
  ) : (
    <ReasonDialog
      title={`Mark ${named}`}
      action="Mark for review"
      hint="It goes to the inbox. Agents still get it, shown as doubted."
      state={bulk}
      onClose={onClose}
      onSubmit={(reason) => bulk.run((target) => mutate(EntryFlagDocument, { ...target, reason }))}
    />
  );
}
