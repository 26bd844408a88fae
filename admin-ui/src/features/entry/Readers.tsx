// The agents that were given an entry.
import { Text } from "@mantine/core";
import { By, TaskLink } from "@/features/entries/parts";
import type { EntryDetailFragment } from "@/graphql/generated";
import { Clip, Muted, Row, Rows } from "@/ui/Facts";
import { Section } from "@/ui/Page";
import { Time } from "@/ui/Time";

const VIA = { BRIEFING: "in its briefing", RECALL: "by recall", READ: "on request" };

export function Readers({ readers }: Pick<EntryDetailFragment, "readers">) {
  return (
    <Section title="Read by">
      {readers.length ? (
        <Rows>
          {readers.map((reader) => (
            <Row key={JSON.stringify(reader)}>
              <Clip>
                <By {...reader} /> {reader.task && <TaskLink task={reader.task} />}
              </Clip>
              <Muted wideOnly>
                {VIA[reader.via]}
                {reader.count > 1 && `, ${reader.count.toLocaleString()} times`} ·
              </Muted>
              <Muted>
                <Time at={reader.lastReadAt} />
              </Muted>
            </Row>
          ))}
        </Rows>
      ) : (
        <Text c="dimmed">No agent has read it in full yet.</Text>
      )}
    </Section>
  );
}
