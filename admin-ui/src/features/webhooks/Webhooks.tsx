// Outgoing webhooks: who is told when a pass ends.
import { NativeSelect, Radio, Stack, TextInput } from "@mantine/core";
import { Plus, Webhook } from "lucide-react";
import { useState } from "react";
import { useQuery } from "urql";
import { ShownOnce } from "@/features/settings/Copyable";
import { refresh } from "@/graphql/client";
import { CreateWebhookDocument, type WebhookFormat, WebhooksDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { usePoll } from "@/graphql/usePoll";
import { useSession } from "@/shell/session";
import { Action } from "@/ui/Action";
import { Rows } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Section } from "@/ui/Page";
import { Empty, Pending } from "@/ui/states";
import { ForOwners, POLL_SECONDS } from "./parts";
import { FORMATS, Receiver } from "./Receiver";

export const Webhooks = () => (
  <ForOwners>
    <Receivers />
  </ForOwners>
);

function Receivers() {
  const [{ data, error }] = useQuery({ query: WebhooksDocument });
  const [isCreating, setCreating] = useState(false);
  const [secret, setSecret] = useState<string | null>();
  usePoll(refresh, POLL_SECONDS);
  if (!data) return <Pending error={error} />;
  const create = (
    <Action primary icon={Plus} onClick={() => setCreating(true)}>
      New webhook
    </Action>
  );
  return (
    <Section title="Webhooks" description="One message for each pass, retried for three days." actions={create}>
      {data.webhooks.nodes.map((webhook) => (
        <Receiver key={webhook.id} webhook={webhook} onSecret={setSecret} />
      ))}
      {!data.webhooks.nodes.length && (
        <Rows>
          <Empty icon={Webhook} title="No webhooks yet">
            Tell a Slack channel, or a service of your own, what each pass changed.
          </Empty>
        </Rows>
      )}
      {isCreating && <NewWebhook onSecret={setSecret} onClose={() => setCreating(false)} />}
      {secret && (
        <ShownOnce title="The signing secret" what="secret" secret={secret} onClose={() => setSecret(null)}>
          Any Standard Webhooks library verifies deliveries with it. It is not shown again.
        </ShownOnce>
      )}
    </Section>
  );
}

function NewWebhook({ onSecret, onClose }: { onSecret: (secret?: string | null) => void; onClose: () => void }) {
  const { projects } = useSession();
  const create = useAction(CreateWebhookDocument);
  const [name, setName] = useState("");
  const [url, setUrl] = useState("");
  const [format, setFormat] = useState<WebhookFormat>("JSON");
  const [projectId, setProjectId] = useState("");
  async function submit() {
    const { ok, payload } = await create.run({ input: { name, url, format, projectId: projectId || null } });
    if (!ok) return;
    onClose();
    // A chat service checks no signature.
    if (format === "JSON") onSecret(payload?.secret);
  }
  return (
    <FormDialog title="New webhook" action="Add webhook" state={create} onSubmit={submit} onClose={onClose}>
      <TextInput data-autofocus label="Name" value={name} onChange={({ target }) => setName(target.value)} />
      <TextInput
        label="URL"
        description="Only its host is shown again."
        placeholder="https://"
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
      <Radio.Group label="Format" value={format} onChange={(value) => setFormat(value as WebhookFormat)}>
        <Stack gap="xs" mt={6}>
          {Object.entries(FORMATS).map(([value, words]) => (
            <Radio key={value} value={value} {...words} />
          ))}
        </Stack>
      </Radio.Group>
      <NativeSelect
        label="Passes of"
        value={projectId}
        data={[
          { value: "", label: "Every project that isn't restricted" },
          ...projects.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={({ target }) => setProjectId(target.value)}
      />
    </FormDialog>
  );
}
