// Saves every event that the filters match, however few of them are on screen.
import { useEffect, useRef, useState } from "react";
import { client, explain } from "@/graphql/client";
import { type AuditEventFilter, AuditExportDocument, type AuditExportQueryVariables } from "@/graphql/generated";
import { daysAgo } from "@/ui/Time";
import { HEADER, row } from "./csv";

const IDLE = { running: false, progress: "", errors: [] as { message: string }[] };

function save(parts: BlobPart[]) {
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv;charset=utf-8" }));
  Object.assign(document.createElement("a"), { href, download: `audit-log-${daysAgo(0)}.csv` }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

export function useExport(filter: AuditEventFilter, total = 0) {
  const [state, setState] = useState(IDLE);
  const latest = useRef<AbortController>(null);
  useEffect(() => () => latest.current?.abort(), []);

  async function start() {
    latest.current = new AbortController();
    const { signal } = latest.current;
    const parts: BlobPart[] = [HEADER];
    const variables: AuditExportQueryVariables = { filter };
    let done = 0;
    do {
      setState({
        ...IDLE,
        running: true,
        progress: `${done.toLocaleString()} of ${Math.max(done, total).toLocaleString()}`,
      });
      const { data, error } = await client.query(AuditExportDocument, { ...variables });
      if (signal.aborted) return;
      // A file with a gap would pass for the whole log.
      if (error || !data)
        return setState({ ...IDLE, errors: [{ message: `Nothing was saved. ${error ? explain(error) : ""}` }] });
      const { nodes, pageInfo } = data.auditEvents;
      parts.push(new Blob(nodes.map(row)));
      done += nodes.length;
      variables.after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    } while (variables.after);
    save(parts);
    setState(IDLE);
  }

  function cancel() {
    latest.current?.abort();
    setState(IDLE);
  }
  return { ...state, start, cancel };
}
