// Edits a proposal on its way in.
import { fieldsOf, useDraft } from "@/features/editor/draft";
import { Form } from "@/features/editor/Form";
import type { ProposalPartsFragment } from "@/graphql/generated";
import { useAccept } from "./useAccept";

export default function ProposalEditor({
  proposal,
  onCancel,
}: {
  proposal: ProposalPartsFragment;
  onCancel: () => void;
}) {
  const draft = useDraft(proposal.id, fieldsOf({ ...proposal.entry, ...proposal }));
  const accept = useAccept(proposal);
  return (
    <Form
      draft={draft}
      action="Accept with my edits"
      state={accept}
      near={{ context: { projectId: proposal.scope.project?.id }, excludeId: proposal.entry?.id }}
      onSubmit={async () => (await accept.run(draft.changes)) && draft.forget()}
      onCancel={onCancel}
    />
  );
}
