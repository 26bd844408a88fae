// The organisation's name, and its switches.
import { useQuery } from "urql";
import {
  OrganisationSettingsDocument,
  type OrganisationUpdateInput,
  UpdateOrganisationDocument,
} from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Rows } from "@/ui/Facts";
import { Section } from "@/ui/Page";
import { Pending, Problem } from "@/ui/states";
import { SavedField } from "./fields";
import { OwnerNote, SwitchRow, useOwnerOnly } from "./parts";

export function General() {
  const ownerOnly = useOwnerOnly();
  const [{ data, error }] = useQuery({ query: OrganisationSettingsDocument, variables: { isOwner: false } });
  const rename = useAction(UpdateOrganisationDocument);
  const update = useAction(UpdateOrganisationDocument);
  if (!data) return <Pending error={error} />;
  const { organisation } = data.viewer;
  const set = (input: OrganisationUpdateInput) => update.run({ input });
  return (
    <>
      <OwnerNote />
      <Section title="Organisation">
        <SavedField
          label="Name"
          description={`Commands know it by its key, ${organisation.key}.`}
          value={organisation.name}
          action="Rename"
          unavailable={ownerOnly}
          state={rename}
          onSave={(name) => rename.run({ input: { name } })}
        />
      </Section>
      <Section
        title="What the AI may do"
        description="Whatever you choose, entries stay, reach agents and can be edited."
      >
        <Rows>
          <SwitchRow
            name="AI writes"
            checked={organisation.aiWritesEnabled}
            onChange={(on) => set({ aiWritesEnabled: on })}
          >
            Agents write down and propose what they find out. When off, they only read, and no pass starts.
          </SwitchRow>
          <SwitchRow name="Passes" checked={organisation.passesEnabled} onChange={(on) => set({ passesEnabled: on })}>
            After each finished task, a pass adds its lessons and tidies the base.
            {!organisation.aiWritesEnabled && " None starts while AI writes are off."}
          </SwitchRow>
          <SwitchRow
            name="Confirm in the inbox only"
            checked={organisation.inboxRequired}
            onChange={(on) => set({ inboxRequired: on })}
          >
            An assistant's proposal waits in the inbox. When off, its person can also say yes on a form in the agent.
          </SwitchRow>
        </Rows>
        <Problem errors={update.errors} />
      </Section>
    </>
  );
}
