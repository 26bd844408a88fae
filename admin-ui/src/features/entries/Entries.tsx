// The entry list, and the AI feed, which is the same list narrowed to the AI's entries.
import { Badge, Button, Checkbox } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { BookOpen, Plus, SearchX, Sparkles } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import type { EntryRowFragment } from "@/graphql/generated";
import { useProject } from "@/shell/session";
import { Action } from "@/ui/Action";
import { useCommands } from "@/ui/commands";
import { RowLink } from "@/ui/Facts";
import { List } from "@/ui/List";
import { onDemand } from "@/ui/onDemand";
import { Page } from "@/ui/Page";
import { Split } from "@/ui/Split";
import { Empty, Pending } from "@/ui/states";
import { useChangeSearch } from "@/ui/useChangeSearch";
import { useCursor } from "@/ui/useCursor";
import { BulkBar } from "./BulkBar";
import classes from "./entries.module.css";
import { FilterBar } from "./FilterBar";
import { type Filters, readFilters } from "./filters";
import { EntryColumns, TypeIcon } from "./parts";
import { useEntries } from "./useEntries";
import { useLastVisit } from "./useLastVisit";

const EntryPane = onDemand(() => import("@/features/entry/EntryPane"));
const NONE: EntryRowFragment[] = [];

export const Feed = () => <Entries feed />;

export function Entries({ feed }: { feed?: boolean }) {
  const project = useProject();
  const navigate = useNavigate();
  const { open, ...inUrl } = readFilters(useSearch({ strict: false }));
  const filters: Filters = feed ? { ...inUrl, author: "AI" } : inUrl;
  const change = useChangeSearch<Filters>();
  const clear = Object.values(inUrl).some(Boolean) ? () => navigate({ to: ".", search: {} }) : undefined;

  const { entries, count, error, outdated, answers, loadMore, watch } = useEntries(filters);
  const rows = entries ?? NONE;
  const isAi = filters.author === "AI";
  // Only the whole feed counts as a visit, not a filtered part of it.
  const isWholeFeed = isAi && !outdated && Object.values(filters).filter(Boolean).length === 1;
  const isNew = useLastVisit(isWholeFeed ? rows[0]?.updatedAt : undefined);
  const fresh = isAi ? rows.filter(({ updatedAt }) => isNew(updatedAt)).length : 0;

  const current = useCursor(rows, open, (entry) => change({ open: entry?.id }));
  // Enter in the search box opens the best hit, which may not have come yet.
  const [entered, setEntered] = useState("");
  useEffect(() => {
    if (!entered || entered !== answers) return;
    setEntered("");
    change({ open: rows[0]?.id });
  });
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  // Only rows that are in the list count, so that nothing hidden by a filter is ever acted on.
  const selected = ticked.size ? rows.filter(({ id }) => ticked.has(id)) : NONE;
  const select = (ids: string[]) => setTicked(new Set(ids));
  function toggle(id: string) {
    const next = new Set(ticked);
    if (!next.delete(id)) next.add(id);
    setTicked(next);
  }
  useCommands([
    { label: "Select", keys: "x", keyboardOnly: true, run: () => current && toggle(current.id) },
    { label: "Select all that are loaded", keys: "*", run: () => select(rows.map(({ id }) => id)) },
  ]);

  const list = rows.length ? (
    <List label="Entries" items={rows} current={current?.id} onNearEnd={loadMore} onView={watch}>
      {(entry) => (
        <>
          {isAi && isNew(entry.updatedAt) && <span className={classes.new} role="img" aria-label="New" />}
          <Checkbox
            pos="relative"
            style={{ zIndex: 1 }}
            aria-label={`Select ${entry.title}`}
            checked={ticked.has(entry.id)}
            onChange={() => toggle(entry.id)}
          />
          <TypeIcon type={entry.type} />
          <RowLink to="." search={(old) => ({ ...old, open: entry.id })}>
            {entry.title}
          </RowLink>
          <EntryColumns entry={entry} />
        </>
      )}
    </List>
  ) : entries ? (
    <Nothing feed={feed} onClear={clear} />
  ) : (
    <Pending error={error} />
  );

  return (
    <Page
      title={feed ? "AI feed" : "Entries"}
      count={count}
      width="full"
      toolbar={<FilterBar filters={filters} feed={feed} onChange={change} onClear={clear} onEnter={setEntered} />}
      actions={
        <>
          {fresh > 0 && (
            <Badge color="violet" size="lg">
              {fresh}
              {fresh === rows.length && fresh < (count ?? 0) && "+"} new since your last visit
            </Badge>
          )}
          {!feed && (
            <Action
              primary
              icon={Plus}
              keys="c"
              onClick={() => navigate({ to: "/p/$project/new", params: { project: project.key } })}
            >
              {project.viewerCanEdit ? "New entry" : "Propose an entry"}
            </Action>
          )}
        </>
      }
    >
      <Split
        list={list}
        detail={
          open &&
          !selected.length && (
            <Suspense fallback={<Pending />}>
              <EntryPane key={open} id={open} onClose={() => change({ open: undefined })} />
            </Suspense>
          )
        }
      />
      {selected.length > 0 && <BulkBar entries={selected} onSelect={select} />}
    </Page>
  );
}

function Nothing({ feed, onClear }: { feed?: boolean; onClear?: () => void }) {
  if (onClear)
    return (
      <Empty icon={SearchX} title="No matches" action={<Button onClick={onClear}>Clear the search and filters</Button>}>
        No entry fits what you asked for.
      </Empty>
    );
  return feed ? (
    <Empty icon={Sparkles} title="The AI has written nothing yet">
      What agents and passes write in this project appears here, newest first.
    </Empty>
  ) : (
    <Empty icon={BookOpen} title="No entries yet">
      Write down a rule, a fact or a pitfall, and every connected agent will know it from its next start.
    </Empty>
  );
}
