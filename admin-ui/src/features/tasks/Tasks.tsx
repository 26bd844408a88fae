// A project's tasks, newest first.
import { Button } from "@mantine/core";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { ListChecks, SearchX } from "lucide-react";
import { TasksDocument } from "@/graphql/generated";
import { usePages } from "@/graphql/usePages";
import { useProject } from "@/shell/session";
import { Clip, Muted, RowLink } from "@/ui/Facts";
import { FilterMenu } from "@/ui/FilterMenu";
import { List } from "@/ui/List";
import { Page } from "@/ui/Page";
import { Empty, Pending } from "@/ui/states";
import { Time } from "@/ui/Time";
import { useCursor } from "@/ui/useCursor";
import { Outcome } from "./Outcome";

export function Tasks() {
  const { state } = useSearch({ from: "/_app/p/$project/tasks" });
  const navigate = useNavigate();
  const variables = { projectId: useProject().id, open: state && state === "open" };
  const { data, nodes, error, loadMore, watch } = usePages(TasksDocument, variables, (data) => data.tasks);
  const current = useCursor(
    nodes,
    undefined,
    (task) => task && navigate({ to: "/tasks/$id", params: { id: task.id } }),
  );
  const show = (state?: "open" | "ended") => navigate({ to: ".", search: { state }, replace: true });
  return (
    <Page
      title="Tasks"
      count={data?.tasks.totalCount}
      actions={<FilterMenu label="State" value={state} options={{ open: "Open", ended: "Ended" }} onChange={show} />}
      width="full"
    >
      {nodes.length ? (
        <List label="Tasks" items={nodes} current={current?.id} onNearEnd={loadMore} onView={watch}>
          {(task) => (
            <>
              <Muted width={68}>
                <Outcome outcome={task.outcome} />
              </Muted>
              <RowLink to="/tasks/$id" params={{ id: task.id }}>
                {task.title}
              </RowLink>
              <Clip muted>{task.key}</Clip>
              <Muted wideOnly>{task.branch && <code>{task.branch}</code>}</Muted>
              <Muted width={66}>
                <Time at={task.endedAt ?? task.createdAt} />
              </Muted>
            </>
          )}
        </List>
      ) : !data ? (
        <Pending error={error} />
      ) : state ? (
        <Empty
          icon={SearchX}
          title={`No ${state} tasks`}
          action={<Button onClick={() => show()}>Show all tasks</Button>}
        />
      ) : (
        <Empty icon={ListChecks} title="No tasks yet">
          A task is a piece of work that a pass learns from when it ends. Tasks come from your platform, your pull
          requests, or transcripts dropped on the project's page.
        </Empty>
      )}
    </Page>
  );
}
