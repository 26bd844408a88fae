// How many things wait for a person, in one project or in all.
import { useQuery } from "urql";
import { InboxCountDocument } from "@/graphql/generated";

export function useInboxCount(projectId?: string) {
  const [{ data }] = useQuery({ query: InboxCountDocument, variables: { projectId } });
  return data && data.entries.totalCount + data.proposals.totalCount;
}
