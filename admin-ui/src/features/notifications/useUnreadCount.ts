// How many notifications the viewer has not read.
import { useQuery } from "urql";
import { UnreadCountDocument } from "@/graphql/generated";

export const useUnreadCount = () => useQuery({ query: UnreadCountDocument })[0].data?.unreadNotifications;
