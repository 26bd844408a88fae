// An entry's versions, each as a difference from the one before, and the way back to any of them.
import { Button, Group, Text } from "@mantine/core";
import { Undo2 } from "lucide-react";
import { By } from "@/features/entries/parts";
import { type EntryDetailFragment, EntryRevertDocument, HistoryDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { usePages } from "@/graphql/usePages";
import { Action, needsEditor } from "@/ui/Action";
import { Clip, Fold, Muted, Rows } from "@/ui/Facts";
import { label } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Pending, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { Comparison } from "./Comparison";

export function History({ entry }: { entry: EntryDetailFragment }) {
  const history = usePages(HistoryDocument, { id: entry.id }, (data) => data.entry?.revisions);
  const revert = useAction(EntryRevertDocument);
  const archived = entry.state === "ARCHIVED" ? "It is archived. Restore it first." : null;
  if (!history.data) return <Pending error={history.error} />;
  return (
    <Section title="History">
      <Problem errors={revert.errors} />
      <Rows>
        {history.nodes.map((revision, index) => (
          <Fold
            key={revision.version}
            open={index === 0 && revision.version > 1}
            summary={
              <>
                <Muted>v{revision.version}</Muted>
                <Clip>{label(revision.action.replace("ENTRY_", "").replace("FLAGGED", "MARKED"))}</Clip>
                <Muted>
                  <By {...revision} /> · <Time at={revision.at} />
                </Muted>
              </>
            }
          >
            {revision.reason && <Text c="dimmed">{revision.reason}</Text>}
            <Comparison before={revision.before} after={revision.after} />
            {revision.version < entry.version && (
              <Group>
                <Action
                  icon={Undo2}
                  unavailable={needsEditor(entry.viewerCanEdit) ?? archived}
                  loading={revert.busy}
                  onClick={() => revert.run({ id: entry.id, version: entry.version, to: revision.version })}
                >
                  {`Revert to version ${revision.version}`}
                </Action>
              </Group>
            )}
          </Fold>
        ))}
      </Rows>
      {history.hasMore && <Button onClick={history.loadMore}>Show older versions</Button>}
    </Section>
  );
}
