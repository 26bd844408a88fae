// Accepts a proposal, as it is or with edits.
import { type EntryUpdateInput, ProposalAcceptDocument, type ProposalPartsFragment } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { toast } from "@/ui/toast";

export function useAccept({ id }: ProposalPartsFragment) {
  const action = useAction(ProposalAcceptDocument);
  async function run(changes?: EntryUpdateInput) {
    const entry = (await action.run({ id, changes })).payload?.entry;
    if (entry) toast(`Accepted “${entry.title}”.`, { label: "Open", to: `/entries/${entry.id}` });
    return !!entry;
  }
  return { ...action, run };
}
