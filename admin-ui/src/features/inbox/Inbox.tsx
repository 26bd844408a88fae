// Everything that waits for a person: entries marked for review, and proposals.
import { Badge, SegmentedControl } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { CircleCheck, Inbox as InboxIcon } from "lucide-react";
import { useEffect } from "react";
import { scopeName, TypeIcon } from "@/features/entries/parts";
import EntryPane from "@/features/entry/EntryPane";
import { useFollowProject, useSession } from "@/shell/session";
import { Clip, Muted, RowLink } from "@/ui/Facts";
import { FilterMenu } from "@/ui/FilterMenu";
import { List } from "@/ui/List";
import { Page } from "@/ui/Page";
import { Pane, Split } from "@/ui/Split";
import { Empty, Pending } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useChangeSearch } from "@/ui/useChangeSearch";
import { useCursor } from "@/ui/useCursor";
import classes from "./inbox.module.css";
import { ProposalPane } from "./ProposalPane";
import { useInbox } from "./useInbox";

export function Inbox() {
  const { projects } = useSession();
  const search = useSearch({ from: "/_app/inbox" });
  const navigate = useNavigate({ from: "/inbox" });
  const change = useChangeSearch<typeof search>();
  useFollowProject(search.project);
  const declined = search.tab === "declined";
  const { items, count, ready, error, loadMore, watch } = useInbox(
    projects.find(({ key }) => key === search.project)?.id,
    declined,
  );
  const current = useCursor(items, search.open, (item) => change({ open: item?.id }));
  const open = items.find(({ id }) => id === search.open);

  // Where both fit, the first item is open from the start, so that one key settles it.
  const roomy = useMediaQuery("(min-width: 62em)", false, { getInitialValueInEffect: false });
  const first = roomy && ready && !search.open && items[0]?.id;
  useEffect(() => {
    if (first) navigate({ search: (old) => ({ ...old, open: first }), replace: true });
  }, [first, navigate]);
  const onClose = roomy ? undefined : () => change({ open: undefined });

  const isMixed = projects.length > 1 && !search.project;
  const list = items.length ? (
    <List label="Inbox" items={items} rowHeight={60} current={current?.id} onNearEnd={loadMore} onView={watch}>
      {({ id, type, title, scope, at, reason, proposal }) => (
        <div className={classes.item}>
          <TypeIcon type={type} />
          <RowLink to="/inbox" search={{ ...search, open: id }}>
            {title}
          </RowLink>
          <Muted>
            <Time at={at} />
          </Muted>
          <div>
            <Badge color={proposal ? "blue" : "yellow"}>{proposal ? "Proposal" : "Review"}</Badge>
            <Clip muted>
              {[scope.project ? isMixed && scope.project.name : scopeName(scope), reason].filter(Boolean).join(" · ")}
            </Clip>
          </div>
        </div>
      )}
    </List>
  ) : !ready ? (
    <Pending error={error} />
  ) : declined ? (
    <Empty icon={InboxIcon} title="Nothing declined">
      When you say no to an assistant's proposal, it is kept here, since some clients say no without asking you.
    </Empty>
  ) : (
    <Empty icon={CircleCheck} title="Nothing waits for you">
      Proposals, and entries that are marked for review, arrive here.
    </Empty>
  );

  const detail = open?.proposal ? (
    <ProposalPane key={open.id} proposal={open.proposal} onClose={onClose} />
  ) : open ? (
    <EntryPane key={open.id} id={open.id} onClose={onClose} />
  ) : (
    <Pane label="Settled" onClose={() => change({ open: undefined })}>
      <p className={classes.settled}>This has been settled, or is further down the list.</p>
    </Pane>
  );

  const toolbar = (
    <>
      <SegmentedControl
        aria-label="Show"
        data={["Waiting", "Declined"]}
        value={declined ? "Declined" : "Waiting"}
        onChange={(tab) => change({ tab: tab === "Declined" ? "declined" : undefined, open: undefined })}
      />
      <FilterMenu
        label="Project"
        any="All projects"
        value={search.project}
        options={Object.fromEntries(projects.map(({ key, name }) => [key, name]))}
        onChange={(project) => change({ project, open: undefined })}
      />
    </>
  );
  return (
    <Page title="Inbox" count={count} actions={toolbar} width="full">
      <Split list={list} detail={search.open && items.length > 0 && detail} />
    </Page>
  );
}
