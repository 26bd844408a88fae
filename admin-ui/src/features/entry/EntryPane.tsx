// One entry, read or being edited: beside a list, or on a page of its own.
import { Link, useParams } from "@tanstack/react-router";
import { Suspense, useState } from "react";
import { useQuery } from "urql";
import { hasDraft } from "@/features/editor/draft";
import { type EntryDetailFragment, EntryDocument } from "@/graphql/generated";
import { useFollowProject, useSession } from "@/shell/session";
import { onDemand } from "@/ui/onDemand";
import { Page } from "@/ui/Page";
import { Pane } from "@/ui/Split";
import { NotFound, Pending } from "@/ui/states";
import { EntryView } from "./EntryView";

const EntryEditor = onDemand(() => import("@/features/editor/EntryEditor"));

export default function EntryPane({ id, onClose }: { id: string; onClose?: () => void }) {
  const [{ data, error }] = useQuery({ query: EntryDocument, variables: { id } });
  if (data?.entry) return <Loaded entry={data.entry} onClose={onClose} />;
  return (
    <Pane label="Entry" onClose={onClose}>
      {data ? <NotFound what="entry" /> : <Pending error={error} />}
    </Pane>
  );
}

export function EntryPage() {
  const { id } = useParams({ from: "/_app/entries/$id" });
  const [{ data, error }] = useQuery({ query: EntryDocument, variables: { id } });
  const { project } = useSession();
  useFollowProject(data?.entry?.scope.project?.key);
  if (!data) return <Pending error={error} />;
  if (!data.entry) return <NotFound what="entry" />;
  const parent = project && (
    <Link to="/p/$project/entries" params={{ project: project.key }}>
      Entries
    </Link>
  );
  return (
    <Page title={data.entry.name} parent={parent} width="full">
      <Loaded key={data.entry.id} entry={data.entry} />
    </Page>
  );
}

function Loaded({ entry, onClose }: { entry: EntryDetailFragment; onClose?: () => void }) {
  const [editing, setEditing] = useState(() => hasDraft(entry.id));
  return editing ? (
    <Suspense fallback={<Pending />}>
      <EntryEditor entry={entry} onDone={() => setEditing(false)} />
    </Suspense>
  ) : (
    <EntryView entry={entry} onEdit={() => setEditing(true)} onClose={onClose} />
  );
}
