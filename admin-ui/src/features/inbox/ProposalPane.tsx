// One proposal, and the decision about it.
import { Check, Pencil, X } from "lucide-react";
import { Suspense, useState } from "react";
import { fieldsOf, hasDraft } from "@/features/editor/draft";
import { By, EntryLines, TaskLink } from "@/features/entries/parts";
import { Comparison } from "@/features/entry/Comparison";
import { Written } from "@/features/entry/Written";
import { ProposalDismissDocument, type ProposalPartsFragment } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action, needsEditor } from "@/ui/Action";
import { ReasonDialog } from "@/ui/FormDialog";
import { onDemand } from "@/ui/onDemand";
import { Section } from "@/ui/Page";
import { Pane } from "@/ui/Split";
import { Callout, Pending, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { toast } from "@/ui/toast";
import { useAccept } from "./useAccept";

const ASKS = { CREATE: "Proposed as a new entry", UPDATE: "Proposed as a change", ARCHIVE: "Proposed for archiving" };
const DECLINED = "You declined this on an assistant's form, or its client did so for you. You can still accept it.";

const ProposalEditor = onDemand(() => import("./ProposalEditor"));

export function ProposalPane({ proposal, onClose }: { proposal: ProposalPartsFragment; onClose?: () => void }) {
  const { id, kind, entry, source } = proposal;
  const [mode, setMode] = useState<"read" | "edit" | "reason">(() => (hasDraft(id) ? "edit" : "read"));
  const accept = useAccept(proposal);
  const dismiss = useAction(ProposalDismissDocument);
  if (mode === "edit")
    return (
      <Suspense fallback={<Pending />}>
        <ProposalEditor proposal={proposal} onCancel={() => setMode("read")} />
      </Suspense>
    );

  async function onDismiss(reason?: string) {
    if ((await dismiss.run({ id, reason })).ok) toast(`Dismissed “${proposal.title}”.`);
  }
  const mayNotAccept = needsEditor(proposal.viewerCanAccept);
  const mayNotDismiss = needsEditor(proposal.viewerCanDismiss);
  const inTheWay = accept.errors.flatMap(({ entries }) => entries ?? []);
  const actions = (
    <>
      <Action
        primary
        icon={Check}
        keys="a"
        unavailable={mayNotAccept}
        loading={accept.busy}
        onClick={() => accept.run()}
      >
        {kind === "ARCHIVE" ? "Accept and archive" : "Accept"}
      </Action>
      {kind !== "ARCHIVE" && (
        <Action icon={Pencil} keys="e" unavailable={mayNotAccept} onClick={() => setMode("edit")}>
          Edit first
        </Action>
      )}
      <Action icon={X} keys="d" unavailable={mayNotDismiss} loading={dismiss.busy} onClick={() => onDismiss()}>
        Dismiss
      </Action>
      <Action variant="subtle" color="gray" keys="w" unavailable={mayNotDismiss} onClick={() => setMode("reason")}>
        Dismiss with a reason
      </Action>
    </>
  );
  return (
    <Pane label="Proposal" actions={actions} onClose={onClose}>
      <Written
        written={proposal}
        facts={{
          From: (
            <>
              <By kind={proposal.proposedBy} person={proposal.person} stage={source?.stage} />
              {proposal.client && ` in ${proposal.client}`}
            </>
          ),
          Task: source?.task && <TaskLink task={source.task} />,
          Name: proposal.name,
          Proposed: <Time at={proposal.createdAt} exact />,
        }}
        notices={
          <>
            <Problem errors={[...accept.errors, ...(mode === "read" ? dismiss.errors : [])]} />
            <EntryLines entries={inTheWay} />
            <Callout title={ASKS[kind]}>{proposal.state === "DECLINED" ? DECLINED : proposal.reason}</Callout>
          </>
        }
      >
        {entry && (
          <Section title={kind === "UPDATE" ? "What would change" : "The entry"}>
            <EntryLines entries={[entry]} />
            <Comparison before={fieldsOf({ ...entry, upfront: false, permanent: false })} after={fieldsOf(proposal)} />
          </Section>
        )}
      </Written>
      {mode === "reason" && (
        <ReasonDialog
          title={`Dismiss “${proposal.title}”`}
          action="Dismiss proposal"
          hint="An agent that proposes it again is given this reason."
          state={dismiss}
          onSubmit={onDismiss}
          onClose={() => setMode("read")}
        />
      )}
    </Pane>
  );
}
