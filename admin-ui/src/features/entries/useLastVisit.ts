// When the viewer last looked at the project's AI feed, held still for as long as they look now.
import { useEffect, useState } from "react";
import { useQuery } from "urql";
import { FeedSeenDocument, FeedVisitDocument } from "@/graphql/generated";
import { mutate } from "@/graphql/useAction";
import { useProject } from "@/shell/session";

/** Returns a test of whether a change is new. `seen` is the newest change on screen, if this counts as a visit. */
export function useLastVisit(seen: string | undefined) {
  const { id } = useProject();
  const [last, setLast] = useState<number>();
  const isKnown = last !== undefined;
  const [{ data }] = useQuery({ query: FeedVisitDocument, variables: { projectId: id }, pause: isKnown });
  if (data && !isKnown) setLast(new Date(data.feed.seenUntil ?? 0).getTime());
  useEffect(() => {
    if (isKnown && seen) mutate(FeedSeenDocument, { projectId: id, until: seen });
  }, [isKnown, seen, id]);
  return (changedAt: string) => isKnown && Date.parse(changedAt) > last;
}
