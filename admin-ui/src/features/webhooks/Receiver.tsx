// One outgoing webhook, with its controls and its delivery log.
import { ActionIcon, Badge, Menu, Switch, TextInput } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import { useState } from "react";
import { Named, Setting } from "@/features/settings/parts";
import {
  RemoveWebhookDocument,
  RenewWebhookSecretDocument,
  TestWebhookDocument,
  UpdateWebhookDocument,
  type WebhooksQuery,
} from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action } from "@/ui/Action";
import { Rows } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Problem } from "@/ui/states";
import { DeliveryLog } from "./DeliveryLog";

export const FORMATS = {
  JSON: { label: "JSON", description: "The pass's card, signed by Standard Webhooks." },
  SLACK: { label: "Slack", description: "A short message for Slack or Mattermost. It can't mention anyone." },
};

type Webhook = WebhooksQuery["webhooks"]["nodes"][number];

export function Receiver({ webhook, onSecret }: { webhook: Webhook; onSecret: (secret?: string | null) => void }) {
  const { id, name, origin, format, enabled, project } = webhook;
  const update = useAction(UpdateWebhookDocument);
  const test = useAction(TestWebhookDocument);
  const renew = useAction(RenewWebhookSecretDocument);
  const remove = useAction(RemoveWebhookDocument);
  const [asking, setAsking] = useState<"edit" | "renew" | "remove" | null>(null);
  const close = () => setAsking(null);
  const whileOff = enabled ? null : "This webhook is off.";
  async function renewSecret() {
    const { ok, payload } = await renew.run({ id });
    if (!ok) return;
    close();
    onSecret(payload?.secret);
  }
  return (
    <section aria-label={name}>
      <Rows>
        <Setting>
          <Named name={name} badges={<Badge>{FORMATS[format].label}</Badge>}>
            {origin} · {project?.name ?? "every project that isn't restricted"}
          </Named>
          <Action loading={test.busy} unavailable={whileOff} onClick={() => test.run({ id })}>
            Send a test
          </Action>
          <Switch
            aria-label={`Send to ${name}`}
            checked={enabled}
            withThumbIndicator={false}
            onChange={({ target }) => update.run({ id, enabled: target.checked })}
          />
          <Menu position="bottom-end">
            <Menu.Target>
              <ActionIcon aria-label={`More actions for ${name}`}>
                <Ellipsis />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              <Menu.Item onClick={() => setAsking("edit")}>Edit</Menu.Item>
              <Menu.Item onClick={() => setAsking("renew")}>New secret</Menu.Item>
              <Menu.Item onClick={() => setAsking("remove")}>Remove</Menu.Item>
            </Menu.Dropdown>
          </Menu>
        </Setting>
        <DeliveryLog webhookId={id} unavailable={whileOff} />
      </Rows>
      <Problem errors={[...update.errors, ...test.errors]} />
      {asking === "edit" && <Edit webhook={webhook} onClose={close} />}
      {asking === "renew" && (
        <FormDialog
          title="Make a new secret?"
          action="Make new secret"
          state={renew}
          onClose={close}
          onSubmit={renewSecret}
        >
          The old one stops at once. Whatever the receiver refuses until it has the new one is sent again.
        </FormDialog>
      )}
      {asking === "remove" && (
        <FormDialog
          danger
          title={`Remove “${name}”?`}
          action="Remove webhook"
          state={remove}
          onClose={close}
          onSubmit={() => remove.run({ id })}
        >
          Its log goes too, with whatever is still to be sent.
        </FormDialog>
      )}
    </section>
  );
}

function Edit({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  const update = useAction(UpdateWebhookDocument);
  const [name, setName] = useState(webhook.name);
  const [url, setUrl] = useState("");
  const save = async () => (await update.run({ id: webhook.id, name, url: url || null })).ok && onClose();
  return (
    <FormDialog title="Edit webhook" action="Save webhook" state={update} onSubmit={save} onClose={onClose}>
      <TextInput data-autofocus label="Name" value={name} onChange={({ target }) => setName(target.value)} />
      <TextInput
        label="New URL"
        description={`Leave it empty to keep the one at ${webhook.origin}.`}
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
    </FormDialog>
  );
}
