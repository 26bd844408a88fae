// Reads a connection page by page. The query takes `$after`, and may take `$firstPage` to count only once.
import { useCallback, useEffect, useRef, useState } from "react";
import type { AnyVariables, CombinedError, TypedDocumentNode } from "urql";
import { client, staleness } from "./client";

type Connection = { nodes: readonly unknown[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
type Pages<D, C extends Connection> = {
  key?: string;
  /** The first page's whole answer; undefined until it comes. */
  data?: D;
  nodes: C["nodes"][number][];
  after?: string | null;
  error?: CombinedError;
};

export function usePages<D, V extends AnyVariables, C extends Connection>(
  document: TypedDocumentNode<D, V>,
  variables: V,
  pick: (data: D) => C | undefined,
  /** Reads every page at once, for short lists that fill a menu. */
  { all = false } = {},
) {
  const key = JSON.stringify(variables);
  const stale = staleness.useValue();
  const [pages, setPages] = useState<Pages<D, C>>({ nodes: [] });
  const latest = useRef({ pages, pick, reading: null as object | null });
  latest.current.pages = pages;
  latest.current.pick = pick;

  /** Reads on from `from` until it has `count` nodes. A later call takes over from an earlier one. */
  const read = useCallback(
    async (from: Pages<D, C>, count: number) => {
      const mine = {};
      latest.current.reading = mine;
      let next = from;
      do {
        // A distinct key, so that this never joins a request from before the last change.
        const asked = { ...JSON.parse(key), after: next.after, firstPage: !next.after, _asked: staleness.get() };
        const { data, error } = await client.query(document, asked);
        if (latest.current.reading !== mine) return;
        if (!data) {
          next = { ...(latest.current.pages.key === key ? latest.current.pages : from), error };
          break;
        }
        const { nodes = [], pageInfo } = latest.current.pick(data) ?? {};
        const after = pageInfo?.hasNextPage ? pageInfo.endCursor : null;
        next = { key, data: next.data ?? data, nodes: [...next.nodes, ...nodes], after };
      } while (next.after && next.nodes.length < count);
      latest.current.reading = null;
      latest.current.pages = next;
      setPages(next);
    },
    [document, key],
  );

  // biome-ignore lint/correctness/useExhaustiveDependencies: reads again whenever the screen goes stale
  useEffect(() => {
    const shown = latest.current.pages;
    read({ key, nodes: [] }, all ? Number.POSITIVE_INFINITY : shown.key === key ? shown.nodes.length : 0);
    return () => {
      latest.current.reading = null;
    };
  }, [read, key, stale, all]);

  const loadMore = useCallback(() => {
    if (pages.key === key && pages.after && !pages.error && !latest.current.reading) read(pages, 0);
  }, [pages, key, read]);

  // The old rows stay while new variables load, so that typing in a search box doesn't flicker.
  return { ...pages, hasMore: !!pages.after, outdated: pages.key !== key, loadMore };
}
