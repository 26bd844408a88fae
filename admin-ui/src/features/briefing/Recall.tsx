// Tries a prompt, a path or an error against recall.
import { Group, SegmentedControl, Text, Textarea } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { useQuery } from "urql";
import { EntryLines } from "@/features/entries/parts";
import { explain } from "@/graphql/client";
import { type ContextInput, RecallDocument } from "@/graphql/generated";
import { Section } from "@/ui/Page";

const KINDS = {
  Prompt: { example: "Add a column to the orders table", situation: (prompt: string) => ({ prompt }) },
  Path: { example: "migrations/0042_orders.py", situation: (paths: string) => ({ paths: paths.split("\n") }) },
  Error: { example: "Paste what the tool printed", situation: (output: string) => ({ output }) },
};

export function Recall({ context }: { context: ContextInput }) {
  const [kind, setKind] = useState<keyof typeof KINDS>("Prompt");
  const [typed, setTyped] = useState("");
  const [text] = useDebouncedValue(typed.trim(), 200);
  const variables = { context, situation: KINDS[kind].situation(text) };
  const [{ data, error }] = useQuery({ query: RecallDocument, variables, pause: !text });
  return (
    <Section
      title="At the moment of need"
      description="Recall: try what an agent might meet, and see which entries it gets in full."
    >
      <Group gap="xs" align="start">
        <SegmentedControl
          aria-label="Kind"
          mt={3}
          data={["Prompt", "Path", "Error"] as const}
          value={kind}
          onChange={setKind}
        />
        <Textarea
          autosize
          maxRows={8}
          flex="1 1 260px"
          aria-label={`${kind} to try`}
          placeholder={KINDS[kind].example}
          error={text && error && explain(error)}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </Group>
      {text &&
        data &&
        (data.recall.length ? (
          <EntryLines entries={data.recall} />
        ) : (
          <Text c="dimmed">Nothing clearly matches, so nothing would come.</Text>
        ))}
    </Section>
  );
}
