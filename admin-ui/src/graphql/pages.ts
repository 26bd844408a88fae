// The pages of a connection that have loaded, any of which can be read again without the others.

export type Page<N> = {
  /** The cursor that it starts after. */
  after?: string;
  nodes: readonly N[];
  /** Where the next page starts, if there is one. */
  end?: string;
  /** The staleness at which it was read. Without one, it is out of date already. */
  asked?: number;
};

/** A node without an id equals no other, which suits a list that is always read whole. */
export const idOf = (node: unknown) => (node as { id?: string }).id ?? node;

/**
 * Puts a page that was just read at `index`. Where it now ends elsewhere, the next page starts from there and is out of
 * date. Until that is read, it keeps the rows that were pushed out of this one.
 */
export function withPage<N>(pages: readonly Page<N>[], index: number, page: Page<N>): Page<N>[] {
  const [old, next, ...rest] = pages.slice(index);
  const upToIt = [...pages.slice(0, index), page];
  if (!old || !next || !page.end) return upToIt;
  if (next.after === page.end) return [...upToIt, next, ...rest];
  const last = old.nodes.map(idOf).indexOf(idOf(page.nodes.at(-1)));
  const pushedOut = last < 0 ? [] : old.nodes.slice(last + 1);
  return [...upToIt, { after: page.end, nodes: [...pushedOut, ...next.nodes], end: next.end }, ...rest];
}

export const holdsAny = (page: Page<unknown>, ids: ReadonlySet<unknown>) =>
  page.nodes.some((node) => ids.has(idOf(node)));

/** A row that has moved up is still in its old page until that is read, so its first place counts. */
export function rowsOf<N>(pages: readonly Page<N>[]) {
  const seen = new Set();
  return pages.flatMap(({ nodes }) => nodes).filter((node) => !seen.has(idOf(node)) && seen.add(idOf(node)));
}
