// Announces each pass as it ends, and refreshes the screen with what it changed.
import { useEffect, useState } from "react";
import { useQuery } from "urql";
import { client, refresh } from "@/graphql/client";
import { LatestCursorDocument, PassEndedDocument, type PassEndedSubscription } from "@/graphql/generated";
import { harvest } from "@/ui/format";
import { toast } from "@/ui/toast";

const RESUBSCRIBE_MILLISECONDS = 5000;

function announce(pass: PassEndedSubscription["passNotifications"]["pass"]) {
  const { id, state, preview, project } = pass;
  const outcomes: Record<string, string> = {
    SUCCEEDED: preview ? "is ready" : `finished with ${harvest(pass)}`,
    FAILED: "failed",
  };
  const outcome = outcomes[state] ?? `was ${state.toLowerCase()}`;
  toast(`A ${preview ? "preview" : "pass"} in ${project.name} ${outcome}.`, {
    label: "View",
    to: "/notifications",
    search: { open: id },
  });
}

export function PassToasts() {
  // Starting from a cursor, even the one before all others, is what lets a dropped connection miss nothing.
  const [from, setFrom] = useState<{ after: string }>();
  const [{ data }] = useQuery({ query: LatestCursorDocument, pause: !!from });
  if (data && !from) setFrom({ after: data.notifications.nodes[0]?.cursor ?? "0" });
  useEffect(() => {
    if (!from) return;
    let { after } = from;
    return client.subscription(PassEndedDocument, from).subscribe(({ data }) => {
      if (data) {
        after = data.passNotifications.cursor;
        announce(data.passNotifications.pass);
      } else setTimeout(() => setFrom({ after }), RESUBSCRIBE_MILLISECONDS);
      // Without data the server has ended the subscription, and asking again finds out whether the sign-in has too.
      refresh();
    }).unsubscribe;
  }, [from]);
  return null;
}
