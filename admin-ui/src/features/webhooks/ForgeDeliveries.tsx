// What a forge has sent, and what came of it.
import { Button } from "@mantine/core";
import { Webhook } from "lucide-react";
import { TaskLink } from "@/features/entries/parts";
import { Named, Setting } from "@/features/settings/parts";
import { refresh } from "@/graphql/client";
import { ForgeDeliveriesDocument } from "@/graphql/generated";
import { usePages } from "@/graphql/usePages";
import { usePoll } from "@/graphql/usePoll";
import { Muted, Rows } from "@/ui/Facts";
import { Section } from "@/ui/Page";
import { Empty, Pending } from "@/ui/states";
import { Time } from "@/ui/Time";
import { POLL_SECONDS, StateBadge } from "./parts";

export function ForgeDeliveries({ projectId, forge }: { projectId: string; forge: string }) {
  const pages = usePages(ForgeDeliveriesDocument, { projectId }, (data) => data.forgeDeliveries);
  usePoll(refresh, POLL_SECONDS);
  if (!pages.data) return <Pending error={pages.error} />;
  return (
    <Section title="Recent deliveries" description="Kept for 30 days.">
      <Rows>
        {pages.nodes.map(({ id, name, subject, state, result, task, createdAt }) => (
          <Setting key={id}>
            <Named name={name} badges={<StateBadge state={state} />}>
              {task ? <TaskLink task={task} /> : subject}
              {subject && result && " · "}
              {result}
            </Named>
            <Muted>
              <Time at={createdAt} />
            </Muted>
          </Setting>
        ))}
        {!pages.nodes.length && (
          <Empty icon={Webhook} title="Nothing has arrived yet">
            What {forge} sends appears here by itself.
          </Empty>
        )}
      </Rows>
      {pages.hasMore && <Button onClick={pages.loadMore}>Show older deliveries</Button>}
    </Section>
  );
}
