// Announces each pass as it ends, and refreshes the screen with what it changed.
import { useEffect, useState } from "react";
import { useQuery } from "urql";
import { client, refresh } from "@/graphql/client";
import { LatestCursorDocument, PassEndedDocument, type PassEndedSubscription } from "@/graphql/generated";
import { plural } from "@/ui/format";
import { toast } from "@/ui/toast";

function announce({ id, state, preview, project, changes }: PassEndedSubscription["passNotifications"]["pass"]) {
  const outcomes: Record<string, string> = {
    SUCCEEDED: preview
      ? "is ready"
      : `finished with ${changes.length ? plural(changes.length, "change") : "no changes"}`,
    FAILED: "failed",
  };
  const outcome = outcomes[state] ?? `was ${state.toLowerCase()}`;
  toast(`A ${preview ? "preview" : "pass"} in ${project.name} ${outcome}.`, { label: "View", to: `/passes/${id}` });
}

export function PassToasts() {
  // Starting from a cursor, even the one before all others, is what lets a dropped connection miss nothing.
  const [after, setAfter] = useState<string>();
  const [{ data }] = useQuery({ query: LatestCursorDocument, pause: !!after });
  if (data && !after) setAfter(data.notifications.nodes[0]?.cursor ?? "0");
  useEffect(() => {
    if (!after) return;
    return client.subscription(PassEndedDocument, { after }).subscribe(({ data }) => {
      if (data) announce(data.passNotifications.pass);
      // Without data the server has ended the subscription, and asking again finds out why.
      refresh();
    }).unsubscribe;
  }, [after]);
  return null;
}
