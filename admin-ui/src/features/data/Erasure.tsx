// Erasing a leaked text: find it, see where it is, and only then erase.
import { Group, Textarea } from "@mantine/core";
import { useState } from "react";
import { EntryLines } from "@/features/entries/parts";
import { useOwnerOnly } from "@/features/settings/parts";
import { EraseTextDocument, type EraseTextMutation } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action } from "@/ui/Action";
import { FormDialog } from "@/ui/FormDialog";
import { plural } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Callout, Problem } from "@/ui/states";

type Found = NonNullable<EraseTextMutation["textErase"]["erasure"]>;

const NAMES: Record<string, [string, string]> = {
  material: ["piece of material", "pieces of material"],
  pass: ["pass", "passes"],
  person: ["person", "people"],
};

function places(found: Found) {
  const counted = found.places.map(({ kind, count }) => {
    const words = kind.replaceAll("_", " ");
    const [one, many] = NAMES[kind] ?? [words, `${words.replace(/y$/, "ie")}s`];
    return plural(count, one, many);
  });
  return new Intl.ListFormat("en").format(counted);
}

export function Erasure() {
  const ownerOnly = useOwnerOnly();
  const [text, setText] = useState("");
  const [result, setResult] = useState<{ text: string; found: Found; erased: boolean }>();
  const [confirming, setConfirming] = useState(false);
  const find = useAction(EraseTextDocument);
  const erase = useAction(EraseTextDocument);
  // What was found holds only for the text that was looked for.
  const shown = result?.text === text ? result : undefined;

  async function look() {
    const found = (await find.run({ text, dryRun: true })).payload?.erasure;
    setResult(found ? { text, found, erased: false } : undefined);
  }

  async function confirm() {
    const found = (await erase.run({ text, dryRun: false })).payload?.erasure;
    if (!found) return;
    setText("");
    setResult({ text: "", found, erased: true });
    setConfirming(false);
  }

  return (
    <Section
      title="Erase a leak"
      description="Replaces a text with [erased] in every entry, revision, quote, material, proposal and audit event."
    >
      <Textarea
        label="Text to erase"
        description="At least 8 characters. Case and spacing don't matter. If it is a credential, revoke it first."
        rows={3}
        autoComplete="off"
        spellCheck={false}
        disabled={!!ownerOnly}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <Group gap="xs">
        <Action loading={find.busy} unavailable={ownerOnly ?? (text.trim() ? null : "Enter the text.")} onClick={look}>
          Find it
        </Action>
        <Action
          primary
          color="red"
          unavailable={ownerOnly ?? (shown && !shown.erased ? null : "Find it first, to see what would change.")}
          onClick={() => setConfirming(true)}
        >
          Erase…
        </Action>
      </Group>
      <Problem errors={find.errors} />
      {shown && <Result {...shown} />}
      {confirming && shown && (
        <FormDialog
          danger
          title="Erase this text"
          action="Erase for good"
          state={erase}
          onSubmit={confirm}
          onClose={() => setConfirming(false)}
        >
          <div>
            {shown.found.places.length > 0 && `It goes from ${places(shown.found)}. `}
            This can't be undone, and running passes are cancelled. The audit log records the erasure, and not the text.
          </div>
        </FormDialog>
      )}
    </Section>
  );
}

function Result({ found, erased }: { found: Found; erased: boolean }) {
  const where = places(found);
  return (
    <>
      {!where ? (
        <Callout>No record holds this text.</Callout>
      ) : erased ? (
        <Callout tone="good">Erased from {where}. Backups and exports made before now still hold it.</Callout>
      ) : (
        <Callout tone="warn">Found in {where}.</Callout>
      )}
      {found.notes.map((note) => (
        <Callout key={note} tone="warn">
          {note}
        </Callout>
      ))}
      <EntryLines entries={found.entries} />
    </>
  );
}
