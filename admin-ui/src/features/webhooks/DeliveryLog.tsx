// The rows of one webhook's delivery log.
import { Button, Group, Stack } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { RedeliverWebhookDocument, WebhookDeliveriesDocument, type WebhookDeliveriesQuery } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { usePages } from "@/graphql/usePages";
import { Action } from "@/ui/Action";
import { Clip, Facts, Fold, Muted, Row, Verbatim } from "@/ui/Facts";
import { plural } from "@/ui/format";
import { Pending, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { StateBadge } from "./parts";

type Delivery = WebhookDeliveriesQuery["webhookDeliveries"]["nodes"][number];

export function DeliveryLog({ webhookId, unavailable }: { webhookId: string; unavailable: string | null }) {
  const pages = usePages(WebhookDeliveriesDocument, { webhookId }, (data) => data.webhookDeliveries);
  if (!pages.data) return pages.error && <Pending error={pages.error} />;
  return (
    <>
      {pages.nodes.map((delivery) => (
        <Fold key={delivery.id} summary={<Summary delivery={delivery} />}>
          <Details delivery={delivery} unavailable={unavailable} />
        </Fold>
      ))}
      {!pages.nodes.length && (
        <Row>
          <Clip muted>Nothing has been sent in the last 30 days.</Clip>
        </Row>
      )}
      {pages.hasMore && (
        <Row>
          <Button onClick={pages.loadMore}>Show older deliveries</Button>
        </Row>
      )}
    </>
  );
}

const Summary = ({ delivery: { state, pass, error, attempts, createdAt } }: { delivery: Delivery }) => (
  <>
    <StateBadge state={state} />
    <Clip>
      {pass ? `A pass in ${pass.project.name}` : "A test"}
      {error && ` · ${error}`}
    </Clip>
    {attempts > 1 && <Muted wideOnly>{plural(attempts, "attempt")}</Muted>}
    <Muted width={66}>
      <Time at={createdAt} />
    </Muted>
  </>
);

function Details({ delivery, unavailable }: { delivery: Delivery; unavailable: string | null }) {
  const { id, pass, status, error, dueAt, body } = delivery;
  const again = useAction(RedeliverWebhookDocument);
  const facts = {
    Id: id,
    Answer: error ?? (status && `HTTP ${status}`),
    "Next attempt": dueAt && <Time exact at={dueAt} />,
  };
  return (
    <Stack gap="xs">
      <Facts facts={facts} />
      {body && <Verbatim>{JSON.stringify(JSON.parse(body), null, 2)}</Verbatim>}
      <Group gap="xs">
        <Action loading={again.busy} unavailable={unavailable} onClick={() => again.run({ id })}>
          {dueAt ? "Send now" : "Send again"}
        </Action>
        {pass && (
          <Button component={Link} to={`/passes/${pass.id}`}>
            Open the pass
          </Button>
        )}
      </Group>
      <Problem errors={again.errors} />
    </Stack>
  );
}
