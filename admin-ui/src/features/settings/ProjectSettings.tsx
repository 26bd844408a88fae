// One project's settings: its name, its repository, and who can open it.
import { ActionIcon, NativeSelect } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { X } from "lucide-react";
import {
  type Role,
  SetProjectRoleDocument,
  SettingsProjectDocument,
  type SettingsProjectQuery,
  UpdateProjectDocument,
} from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { usePages } from "@/graphql/usePages";
import { Rows } from "@/ui/Facts";
import { Section } from "@/ui/Page";
import { NotFound, Pending, Problem } from "@/ui/states";
import { RoleSelect, SavedField } from "./fields";
import { useMembers } from "./Members";
import { Named, OwnerNote, Setting, SwitchRow, useOwnerOnly } from "./parts";
import { Repository } from "./Repository";

export type Project = NonNullable<SettingsProjectQuery["project"]>;

export function ProjectSettings() {
  const { key } = useParams({ from: "/_app/settings/projects/$key" });
  const ownerOnly = useOwnerOnly();
  const { data, nodes, error, outdated } = usePages(SettingsProjectDocument, { key }, (data) => data.project?.members, {
    all: true,
  });
  const rename = useAction(UpdateProjectDocument);
  const update = useAction(UpdateProjectDocument);
  if (!data || outdated) return <Pending error={error} />;
  const { project } = data;
  if (!project) return <NotFound what="project" />;
  const { id } = project;
  return (
    <>
      <OwnerNote />
      <Section title={project.name}>
        <SavedField
          label="Name"
          description={`Commands know it by its key, ${project.key}.`}
          value={project.name}
          action="Rename"
          unavailable={ownerOnly}
          state={rename}
          onSave={(name) => rename.run({ id, input: { name } })}
        />
        <Rows>
          <SwitchRow
            name="Restricted"
            checked={project.restricted}
            onChange={(restricted) => update.run({ id, input: { restricted } })}
          >
            Only the project's own members, and owners, can open it.
          </SwitchRow>
          <SwitchRow
            name="Capture"
            checked={project.captureEnabled}
            onChange={(captureEnabled) => update.run({ id, input: { captureEnabled } })}
          >
            Connected assistants send their transcripts, with secrets masked, for passes to learn from. Everyone who can
            open the project can read them.
          </SwitchRow>
        </Rows>
        <Problem errors={update.errors} />
      </Section>
      <ProjectMembers project={project} members={nodes} />
      <Repository project={project} />
    </>
  );
}

function ProjectMembers({ project, members }: { project: Project; members: Project["members"]["nodes"] }) {
  const ownerOnly = useOwnerOnly();
  const setRole = useAction(SetProjectRoleDocument);
  const set = (personId: string, role: Role | null) => setRole.run({ projectId: project.id, personId, role });
  const others = useMembers().nodes.filter(
    ({ id, role }) => role !== "OWNER" && !members.some(({ person }) => person.id === id),
  );
  const add = (
    <NativeSelect
      aria-label="Add a member"
      size="xs"
      w={170}
      value=""
      disabled={!!ownerOnly || !others.length}
      data={[
        { value: "", label: others.length ? "Add a member…" : "Nobody left to add" },
        ...others.map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` })),
      ]}
      onChange={({ target }) => set(target.value, "READER")}
    />
  );
  const description = project.restricted
    ? "Each has the role that you give them here."
    : "Everyone can open it. A role here counts where it is the higher one.";
  return (
    <Section title="Project members" description={description} actions={add}>
      <Rows>
        {members.map(({ person, role }) => (
          <Setting key={person.id}>
            <Named name={person.name}>{person.email}</Named>
            <RoleSelect
              of={person.name}
              value={role}
              roles={["READER", "EDITOR"]}
              onChange={(role) => set(person.id, role)}
            />
            <ActionIcon
              aria-label={`Take ${person.name} off the project`}
              disabled={!!ownerOnly}
              onClick={() => set(person.id, null)}
            >
              <X />
            </ActionIcon>
          </Setting>
        ))}
        {!members.length && (
          <Setting>
            <p>{project.restricted ? "Only owners can open it so far." : "Nobody has a role of their own here."}</p>
          </Setting>
        )}
      </Rows>
      <Problem errors={setRole.errors} />
    </Section>
  );
}
