// Entries that may already say what is being typed.
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "urql";
import { EntryLines } from "@/features/entries/parts";
import { type ContextInput, SimilarEntriesDocument } from "@/graphql/generated";
import { Section } from "@/ui/Page";
import type { Fields } from "./draft";

export function Similar({ fields, ...near }: { fields: Fields; context: ContextInput; excludeId?: string }) {
  const [{ title, description, body }] = useDebouncedValue(fields, 400);
  const pause = !title.trim();
  const [{ data }] = useQuery({
    query: SimilarEntriesDocument,
    variables: { title, description, body, ...near },
    pause,
  });
  if (pause || !data?.similarEntries.length) return null;
  return (
    <Section
      title="Similar entries"
      description="If one of these says the same, edit it instead. Your text is kept meanwhile."
    >
      <EntryLines entries={data.similarEntries.map(({ entry }) => entry)} />
    </Section>
  );
}
