// What the organisation keeps: for how long raw material stays, and erasing a leak.
import { Group, NativeSelect } from "@mantine/core";
import { useState } from "react";
import { useQuery } from "urql";
import { OwnerNote, useOwnerOnly } from "@/features/settings/parts";
import { RetentionDocument, UpdateOrganisationDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { FormDialog } from "@/ui/FormDialog";
import { plural } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Pending, Problem } from "@/ui/states";
import { Erasure } from "./Erasure";

const PERIODS = [0, 7, 30, 90, 180, 365];

export function Data() {
  const [{ data, error }] = useQuery({ query: RetentionDocument });
  if (!data) return <Pending error={error} />;
  return (
    <>
      <OwnerNote />
      <Retention days={data.viewer.organisation.retentionDays} />
      <Erasure />
    </>
  );
}

function Retention({ days }: { days: number }) {
  const update = useAction(UpdateOrganisationDocument);
  const [shorter, setShorter] = useState<number>();
  const set = async (retentionDays: number) => {
    if ((await update.run({ input: { retentionDays } })).ok) setShorter(undefined);
  };
  const choose = (chosen: number) => (chosen && (!days || chosen < days) ? setShorter(chosen) : set(chosen));
  const periods = [...new Set([...PERIODS, days])].sort((a, b) => a - b);
  return (
    <Section
      title="Raw material"
      description="The transcripts, comments and diffs that passes read. Entries and their quoted evidence always stay."
    >
      <Group>
        <NativeSelect
          label="Keep it"
          w={200}
          value={days}
          disabled={!!useOwnerOnly()}
          data={periods.map((each) => ({ value: `${each}`, label: each ? `For ${plural(each, "day")}` : "For ever" }))}
          onChange={({ target }) => choose(Number(target.value))}
        />
      </Group>
      {shorter ? (
        <FormDialog
          danger
          title={`Keep raw material for ${plural(shorter, "day")}`}
          action="Remove older material"
          state={update}
          onSubmit={() => set(shorter)}
          onClose={() => setShorter(undefined)}
        >
          <div>Material that is older goes now, and can't be brought back. That of work still going on is spared.</div>
        </FormDialog>
      ) : (
        <Problem errors={update.errors} />
      )}
    </Section>
  );
}
