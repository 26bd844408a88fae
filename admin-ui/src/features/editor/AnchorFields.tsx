// Edits the code that an entry depends on.
import { ActionIcon, Button, Group, Input, Textarea, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import type { Anchor } from "./draft";
import classes from "./editor.module.css";

export function AnchorFields({ anchors, onChange }: { anchors: Anchor[]; onChange: (anchors: Anchor[]) => void }) {
  const edit = (index: number, anchor: Anchor) => onChange(anchors.with(index, { ...anchor, commit: null }));
  const code = { classNames: { input: classes.code }, spellCheck: false };
  return (
    <Input.Wrapper
      label="Anchors"
      labelElement="div"
      description="Code that this depends on. When that code changes, a pass looks at the entry again."
    >
      {anchors.map((anchor, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row's fields are all being edited
        <Group key={index} gap="xs" align="start" mt={6}>
          <TextInput
            {...code}
            flex="1 1 180px"
            aria-label="File"
            placeholder="config/database.yml"
            value={anchor.path}
            onChange={({ target }) => edit(index, { ...anchor, path: target.value })}
          />
          <Textarea
            {...code}
            autosize
            flex="2 1 220px"
            aria-label="Lines of code"
            placeholder="pool: 5"
            value={anchor.snippet}
            onChange={({ target }) => edit(index, { ...anchor, snippet: target.value })}
          />
          <ActionIcon size={36} aria-label="Remove anchor" onClick={() => onChange(anchors.toSpliced(index, 1))}>
            <X />
          </ActionIcon>
        </Group>
      ))}
      <Button
        mt={6}
        leftSection={<Plus />}
        onClick={() => onChange([...anchors, { path: "", snippet: "", commit: null }])}
      >
        Add anchor
      </Button>
    </Input.Wrapper>
  );
}
