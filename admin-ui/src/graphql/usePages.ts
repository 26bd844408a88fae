// Reads a connection page by page. The query takes `$after`, and may take `$firstPage` to count only once.
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { AnyVariables, CombinedError, TypedDocumentNode } from "urql";
import { client, staleness } from "./client";
import { holdsAny, idOf, type Page, rowsOf, withPage } from "./pages";

type Connection = { nodes: readonly unknown[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
type Loaded<D, C extends Connection> = {
  key?: string;
  /** The first page's whole answer; undefined until it comes. */
  data?: D;
  pages: Page<C["nodes"][number]>[];
  error?: CombinedError;
};

/**
 * After a change every page is read again, unless `watch` has been told the ids of the rows in view. Then only the
 * first page and theirs are, and any other when it comes into view.
 */
export function usePages<D, V extends AnyVariables, C extends Connection>(
  document: TypedDocumentNode<D, V>,
  variables: V,
  pick: (data: D) => C | undefined,
  /** Reads every page at once, for short lists that fill a menu. */
  { all = false } = {},
) {
  const key = JSON.stringify(variables);
  const stale = staleness.useValue();
  const [loaded, setLoaded] = useState<Loaded<D, C>>({ pages: [] });
  const latest = useRef({ loaded, pick, reading: null as object | null, inView: null as Set<string> | null });
  latest.current.pick = pick;

  /** Reads the pages that are wanted and out of date, and `more` new ones. A later call takes over from an earlier one. */
  const read = useCallback(
    async (more: number) => {
      const mine = {};
      const now = latest.current;
      const asked = staleness.get();
      const from: Loaded<D, C> = now.loaded.key === key ? now.loaded : { key, pages: [] };
      let next = from;
      let upheaval = false;
      for (let index = 0; index < Math.max(from.pages.length + more, 1); index++) {
        const old = next.pages[index];
        const after = old ? old.after : next.pages[index - 1]?.end;
        if (index && !after) break;
        const wanted = !old || !index || upheaval || !now.inView || holdsAny(old, now.inView);
        if (!wanted || old?.asked === asked) continue;

        now.reading = mine;
        // A distinct key, so that this never joins a request from before the last change.
        const request = { ...JSON.parse(key), after, firstPage: !index, _asked: asked };
        const { data, error } = await client.query(document, request);
        if (now.reading !== mine) return;
        if (!data) {
          next = { ...from, error };
          break;
        }
        const { nodes = [], pageInfo } = now.pick(data) ?? {};
        const page = { after, nodes, asked, end: (pageInfo?.hasNextPage && pageInfo.endCursor) || undefined };
        // When a page has none of its rows left, as after archiving hundreds, the next can't stand in for long either.
        upheaval = !!old && !holdsAny(old, new Set(nodes.map(idOf)));
        next = { key, data: index ? next.data : data, pages: withPage(next.pages, index, page) };
      }
      now.reading = null;
      now.loaded = next;
      setLoaded(next);
    },
    [document, key],
  );

  // biome-ignore lint/correctness/useExhaustiveDependencies: reads again whenever the screen goes stale
  useEffect(() => {
    read(all ? Number.POSITIVE_INFINITY : 0);
    return () => {
      latest.current.reading = null;
    };
  }, [read, stale, all]);

  // Both change with each answer, so that a list asks again for what it wanted during a read.
  const { loadMore, watch } = useMemo(() => {
    const readIfIdle = (more: number) => {
      if (loaded.key === key && !loaded.error && !latest.current.reading) read(more);
    };
    return {
      loadMore: () => readIfIdle(1),
      watch(ids: readonly string[]) {
        latest.current.inView = new Set(ids);
        readIfIdle(0);
      },
    };
  }, [loaded, key, read]);

  const { data, pages, error } = loaded;
  const nodes = useMemo(() => rowsOf(pages), [pages]);
  // The old rows stay while new variables load, so that typing in a search box doesn't flicker.
  return { data, nodes, error, hasMore: !!pages.at(-1)?.end, outdated: loaded.key !== key, loadMore, watch };
}
