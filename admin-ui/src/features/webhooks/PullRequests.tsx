// A project's webhook for GitHub or GitLab: connecting it, and who counts as the team.
import { Group, NativeSelect } from "@mantine/core";
import { GitPullRequest } from "lucide-react";
import { useState } from "react";
import { useQuery } from "urql";
import { SavedField } from "@/features/settings/fields";
import {
  type Forge,
  ForgeHookDocument,
  RemoveForgeHookDocument,
  SetUpForgeHookDocument,
  UpdateForgeHookDocument,
} from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { lastProject, useSession } from "@/shell/session";
import { Action } from "@/ui/Action";
import { Rows } from "@/ui/Facts";
import { FormDialog } from "@/ui/FormDialog";
import { Section } from "@/ui/Page";
import { Callout, Empty, Pending, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { ForgeDeliveries } from "./ForgeDeliveries";
import { FORGES, ForgeSteps } from "./ForgeSteps";
import { ForOwners } from "./parts";

export function PullRequests() {
  const { project, projects } = useSession();
  if (!project) return <Empty icon={GitPullRequest} title="Make a project first" />;
  const choice = (
    <NativeSelect
      aria-label="Project to connect"
      size="xs"
      value={project.key}
      data={projects.map(({ key, name }) => ({ value: key, label: name }))}
      onChange={({ target }) => lastProject.set(target.value)}
    />
  );
  return (
    <ForOwners>
      <Section
        title="Pull requests"
        description="Each becomes a task. When it closes, a pass learns from its reviews."
        actions={choice}
      >
        {null}
      </Section>
      <Connection key={project.id} projectId={project.id} />
    </ForOwners>
  );
}

function Connection({ projectId }: { projectId: string }) {
  const [{ data, error }] = useQuery({ query: ForgeHookDocument, variables: { projectId } });
  const setUp = useAction(SetUpForgeHookDocument);
  const update = useAction(UpdateForgeHookDocument);
  const remove = useAction(RemoveForgeHookDocument);
  const [secret, setSecret] = useState<string | null>();
  const [asking, setAsking] = useState<"renew" | "remove" | null>(null);
  if (!data) return <Pending error={error} />;
  const hook = data.forgeHook;

  async function connect(forge: Forge) {
    const { ok, payload } = await setUp.run({ projectId, forge });
    if (!ok) return;
    setSecret(payload?.secret);
    setAsking(null);
  }

  if (!hook) {
    const choices = Object.entries(FORGES).map(([forge, { name }]) => (
      <Action key={forge} loading={setUp.busy} onClick={() => connect(forge as Forge)}>{`Connect ${name}`}</Action>
    ));
    return (
      <>
        <Rows>
          <Empty icon={GitPullRequest} title="Not connected" action={<Group gap="xs">{choices}</Group>}>
            It takes one webhook in the repository's settings, and no app or access token.
          </Empty>
        </Rows>
        <Problem errors={setUp.errors} />
      </>
    );
  }
  const { name, team } = FORGES[hook.forge];
  const controls = (
    <Group gap="xs">
      <Action onClick={() => setAsking("renew")}>New secret</Action>
      <Action onClick={() => setAsking("remove")}>Disconnect</Action>
    </Group>
  );
  return (
    <>
      <Section title={`Set up ${name}`} actions={controls}>
        {hook.refusedAt && (
          <Callout tone="warn" title="A delivery had the wrong secret">
            It was refused <Time at={hook.refusedAt} />. Make a new secret, and enter it in {name}.
          </Callout>
        )}
        <ForgeSteps forge={hook.forge} url={hook.url} secret={secret} />
      </Section>
      <Section title="Who is on the team" description={`${team} An outsider's words can only become a proposal.`}>
        <SavedField
          label="More user names"
          description="Separated by commas or spaces."
          value={hook.members.join(", ")}
          action="Save names"
          state={update}
          onSave={(names) => update.run({ projectId, members: names.split(/[\s,]+/).filter(Boolean) })}
        />
      </Section>
      <ForgeDeliveries projectId={projectId} forge={name} />
      {asking === "renew" && (
        <FormDialog
          title="Make a new secret?"
          action="Make new secret"
          state={setUp}
          onClose={() => setAsking(null)}
          onSubmit={() => connect(hook.forge)}
        >
          Deliveries are refused until you enter it in {name}.
        </FormDialog>
      )}
      {asking === "remove" && (
        <FormDialog
          danger
          title={`Disconnect ${name}?`}
          action="Remove webhook"
          state={remove}
          onClose={() => setAsking(null)}
          onSubmit={async () => (await remove.run({ projectId })).ok && setAsking(null)}
        >
          Its address stops working, and its log goes. Tasks stay.
        </FormDialog>
      )}
    </>
  );
}
