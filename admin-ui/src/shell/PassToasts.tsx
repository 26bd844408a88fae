// Announces each pass as it ends, and refreshes the screen with what it changed.
import { useEffect } from "react";
import { client, refresh } from "@/graphql/client";
import { PassEndedDocument } from "@/graphql/generated";
import { label } from "@/ui/format";
import { toast } from "@/ui/toast";

export function PassToasts() {
  useEffect(
    () =>
      client.subscription(PassEndedDocument, {}).subscribe(({ data }) => {
        if (!data) return;
        toast(label(data.passNotifications.pass.state));
        refresh();
      }).unsubscribe,
    [],
  );
  return null;
}
