// One notification for each pass that has ended. Opening one marks it as read.
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Bell, CheckCheck, CircleAlert, CircleCheck, CircleSlash } from "lucide-react";
import { useEffect, useEffectEvent } from "react";
import { useQuery } from "urql";
import { PassCard } from "@/features/passes/PassCard";
import { NO_PASS_YET, passName } from "@/features/passes/parts";
import {
  MarkAllReadDocument,
  MarkReadDocument,
  NotificationsDocument,
  type NotificationsQuery,
  PassDocument,
} from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { usePages } from "@/graphql/usePages";
import { Action } from "@/ui/Action";
import { Clip, Muted, RowLink } from "@/ui/Facts";
import { harvest, label } from "@/ui/format";
import { List } from "@/ui/List";
import { Page } from "@/ui/Page";
import { Pane, Split } from "@/ui/Split";
import { Empty, NotFound, Pending, Problem } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useCursor } from "@/ui/useCursor";
import classes from "./notifications.module.css";
import { useUnreadCount } from "./useUnreadCount";

type Notification = NotificationsQuery["notifications"]["nodes"][number];

export function Notifications() {
  const { open } = useSearch({ from: "/_app/notifications" });
  const navigate = useNavigate({ from: "/notifications" });
  const show = (open?: string) => navigate({ search: { open }, replace: true });
  const { data, nodes, error, loadMore, watch } = usePages(NotificationsDocument, {}, (data) => data.notifications);
  // The address names the pass, so that a link opens it however far down the list it is.
  const items = nodes.map((notification) => ({ id: notification.pass.id, notification }));
  const current = useCursor(items, open, (item) => show(item?.id));
  const unread = useUnreadCount();
  const [markOne, markAll] = [useAction(MarkReadDocument), useAction(MarkAllReadDocument)];

  const opened = nodes.find(({ pass, read }) => pass.id === open && !read)?.id;
  const markRead = useEffectEvent((id: string) => markOne.run({ id }));
  useEffect(() => {
    if (opened) markRead(opened);
  }, [opened]);

  const onView = (passIds: string[]) =>
    watch(nodes.filter(({ pass }) => passIds.includes(pass.id)).map(({ id }) => id));
  const list = items.length ? (
    <List label="Notifications" items={items} rowHeight={60} current={current?.id} onNearEnd={loadMore} onView={onView}>
      {({ notification }) => <Item {...notification} />}
    </List>
  ) : data ? (
    <Empty icon={Bell} title="No notifications yet">
      {NO_PASS_YET} Each one is announced here when it ends.
    </Empty>
  ) : (
    <Pending error={error} />
  );
  const errors = [...markOne.errors, ...markAll.errors];
  return (
    <Page
      title="Notifications"
      count={unread || undefined}
      width="full"
      toolbar={errors.length > 0 && <Problem errors={errors} />}
      actions={
        <Action
          icon={CheckCheck}
          keys="r"
          loading={markAll.busy}
          unavailable={unread && nodes.length ? null : "You have read them all."}
          onClick={() => markAll.run({ through: nodes[0]?.cursor })}
        >
          Mark all read
        </Action>
      }
    >
      <Split list={list} detail={open && <PassPane key={open} id={open} onClose={() => show()} />} />
    </Page>
  );
}

function outcome(pass: Notification["pass"]) {
  const { state, preview, error, undoneAt } = pass;
  if (state !== "SUCCEEDED") return error ? `${label(state)}: ${error}` : label(state);
  if (preview) return "ready to look at";
  return undoneAt ? `${harvest(pass)}, undone` : harvest(pass);
}

function Item({ pass, read, createdAt }: Notification) {
  const [Icon, tone] =
    pass.state === "SUCCEEDED"
      ? [CircleCheck, "good"]
      : pass.state === "CANCELLED"
        ? [CircleSlash, "muted"]
        : [CircleAlert, pass.state === "FAILED" ? "bad" : "warn"];
  return (
    <div className={classes.item} data-read={read || undefined}>
      {!read && <span className={classes.unread} role="img" aria-label="Unread" />}
      <Icon color={`var(--${tone})`} />
      <RowLink to="/notifications" search={{ open: pass.id }}>
        {passName(pass)}
      </RowLink>
      <Muted>
        <Time at={createdAt} />
      </Muted>
      <Clip muted>
        {pass.project.name} · {outcome(pass)}
      </Clip>
    </div>
  );
}

function PassPane({ id, onClose }: { id: string; onClose: () => void }) {
  const [{ data, error }] = useQuery({ query: PassDocument, variables: { id } });
  return (
    <Pane label="Notification" actions={data?.pass?.project.name} onClose={onClose}>
      {!data ? <Pending error={error} /> : data.pass ? <PassCard pass={data.pass} /> : <NotFound what="pass" />}
    </Pane>
  );
}
