// A project's repository and its credential, which the server never shows again.
import { Group, Text, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { type ProjectUpdateInput, TestRepositoryDocument, UpdateProjectDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action } from "@/ui/Action";
import { Section } from "@/ui/Page";
import { Callout, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { toast } from "@/ui/toast";
import type { Project } from "./ProjectSettings";
import { type Probe, ProbeResult, useOwnerOnly } from "./parts";

export function Repository({ project }: { project: Project }) {
  const ownerOnly = useOwnerOnly();
  const update = useAction(UpdateProjectDocument);
  const test = useAction(TestRepositoryDocument);
  const [url, setUrl] = useState(project.repositoryUrl ?? "");
  const [credential, setCredential] = useState("");
  const [probe, setProbe] = useState<Probe>();
  const { hasRepositoryCredential: hasCredential, repositoryStatus: status } = project;
  const isMoved = url.trim() !== (project.repositoryUrl ?? "");
  const isChanged = isMoved || !!credential;
  async function save(input: ProjectUpdateInput, done: string) {
    if (!(await update.run({ id: project.id, input })).ok) return;
    setCredential("");
    setProbe(null);
    toast(done);
  }
  const stored = isMoved ? "A new URL drops the stored one." : "One is stored. Type here to replace it.";
  return (
    <Section title="Repository" description="Passes check entries against its default branch. They only read it.">
      <TextInput
        label="URL"
        placeholder="https://git.example.com/acme/shop.git"
        value={url}
        disabled={!!ownerOnly}
        onChange={({ target }) => setUrl(target.value)}
      />
      <Textarea
        label="Credential"
        description={
          hasCredential ? stored : "For a private repository: a read-only token, user:password or an SSH private key."
        }
        rows={2}
        autoComplete="off"
        spellCheck={false}
        value={credential}
        disabled={!!ownerOnly}
        onChange={({ target }) => setCredential(target.value)}
      />
      <Group gap="xs">
        <Action
          primary
          loading={update.busy}
          unavailable={ownerOnly ?? (isChanged ? null : "Nothing has changed.")}
          onClick={() =>
            save({ repositoryUrl: url.trim(), repositoryCredential: credential || null }, "Saved the repository.")
          }
        >
          Save repository
        </Action>
        <Action
          loading={test.busy}
          unavailable={ownerOnly ?? (isChanged || !url ? "Save a URL first." : null)}
          onClick={async () => setProbe((await test.run({ projectId: project.id })).payload?.probe)}
        >
          Test access
        </Action>
        {hasCredential && (
          <Action unavailable={ownerOnly} onClick={() => save({ repositoryCredential: "" }, "Removed the credential.")}>
            Remove credential
          </Action>
        )}
      </Group>
      <Problem errors={[...update.errors, ...test.errors]} />
      {!test.busy && <ProbeResult probe={probe} />}
      {status?.problem && !probe && (
        <Callout tone="warn" title="The last pass could not read it">
          {status.problem}
        </Callout>
      )}
      {status?.commit && status.fetchedAt && (
        <Text c="dimmed">
          Last read at commit <code>{status.commit.slice(0, 8)}</code>, <Time at={status.fetchedAt} />.
        </Text>
      )}
    </Section>
  );
}
