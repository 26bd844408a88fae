// An entry as people read it.
import { Link } from "@tanstack/react-router";
import { Check } from "lucide-react";
import { By, TaskLink } from "@/features/entries/parts";
import { type EntryDetailFragment, EntryReviewedDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { Action, needsEditor } from "@/ui/Action";
import { Pane } from "@/ui/Split";
import { Callout, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { History } from "./History";
import { Readers } from "./Readers";
import { useEntryActions } from "./useEntryActions";
import { Written } from "./Written";

type Props = { entry: EntryDetailFragment; onEdit: () => void; onClose?: () => void };

export function EntryView({ entry, onEdit, onClose }: Props) {
  const { buttons, errors } = useEntryActions(entry, onEdit);
  const review = useAction(EntryReviewedDocument);
  const { source } = entry;
  const reviewed = (
    <Action
      icon={Check}
      keys="r"
      unavailable={needsEditor(entry.viewerCanEdit)}
      loading={review.busy}
      onClick={() => review.run({ id: entry.id, version: entry.version })}
    >
      Reviewed
    </Action>
  );
  return (
    <Pane label="Entry" actions={buttons} onClose={onClose}>
      <Written
        written={entry}
        facts={{
          Author: <By {...entry.author} />,
          Source: source && (
            <>
              {source.project.name}
              {source.task && (
                <>
                  {" "}
                  · <TaskLink task={source.task} />
                </>
              )}{" "}
              · {source.stage}
            </>
          ),
          Flags: [entry.upfront && "Upfront", entry.permanent && "Permanent"].filter(Boolean).join(", "),
          Name: (
            <Link dir="auto" to="/entries/$id" params={{ id: entry.id }}>
              {entry.name}
            </Link>
          ),
          Changed: <Time at={entry.updatedAt} exact />,
        }}
        notices={
          <>
            <Problem errors={[...errors, ...review.errors]} />
            {entry.state === "ARCHIVED" ? (
              <Callout title="Archived, so no agent sees it">{entry.archiveReason}</Callout>
            ) : (
              entry.needsReview && (
                <Callout tone="warn" title="Needs review" action={reviewed}>
                  {entry.reviewReason}
                </Callout>
              )
            )}
          </>
        }
      >
        <History entry={entry} />
        <Readers readers={entry.readers} />
      </Written>
    </Pane>
  );
}
