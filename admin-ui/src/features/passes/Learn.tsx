// Learns from transcripts that are dropped on the page: they become one finished task, whose end starts a pass.
import { FileButton } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { FileUp } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/graphql/client";
import { TaskEndDocument, TaskOpenDocument } from "@/graphql/generated";
import { mutate, type Refusal } from "@/graphql/useAction";
import { useProject } from "@/shell/session";
import { Action } from "@/ui/Action";
import { plural } from "@/ui/format";
import { Problem } from "@/ui/states";
import { useCannotStart } from "./controls";
import classes from "./passes.module.css";

async function upload(taskId: string, file: File): Promise<Refusal[]> {
  const response = await fetch(`/api/tasks/${taskId}/transcripts`, {
    method: "POST",
    headers: { "content-type": "application/octet-stream" },
    body: file,
  }).catch(() => undefined);
  if (response?.ok) return [];
  const answer = await response?.json().catch(() => undefined);
  return [{ message: `${file.name}: ${answer?.errors?.[0]?.message ?? "It could not be read or sent."}` }];
}

async function learn(projectId: string, files: File[]) {
  const key = `learn-${new Date().toISOString().replace(/\D/g, "").slice(0, 17)}`;
  const title = files.length === 1 ? files[0]?.name.slice(0, 80) : plural(files.length, "transcript");
  const opened = await mutate(TaskOpenDocument, { input: { projectId, key, title: `Learn from ${title}` } });
  const id = opened.payload?.task?.id;
  if (!id) return opened.errors;
  const refusals = [];
  for (const file of files) refusals.push(...(await upload(id, file)));
  const ended = await mutate(TaskEndDocument, { id, outcome: refusals.length < files.length ? "MERGED" : "STOPPED" });
  return [...refusals, ...ended.errors];
}

export function Learn() {
  const project = useProject();
  const unavailable = useCannotStart(project);
  const [state, setState] = useState({ busy: false, errors: [] as readonly Refusal[] });
  const [over, setOver] = useState(false);

  async function take(files: File[]) {
    if (!files.length || state.busy) return;
    if (unavailable) return setState({ busy: false, errors: [{ message: unavailable }] });
    setState({ busy: true, errors: [] });
    setState({ busy: false, errors: await learn(project.id, files) });
    refresh();
  }
  useWindowEvent("dragover", (event) => {
    event.preventDefault();
    setOver(!!event.dataTransfer?.types.includes("Files"));
  });
  useWindowEvent("dragleave", (event) => setOver(over && !!event.relatedTarget));
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    setOver(false);
    take([...(event.dataTransfer?.files ?? [])]);
  });

  return (
    <>
      <div className={classes.drop} data-over={over || undefined}>
        <FileUp />
        <span>Drop transcripts of agents' sessions on this page, and a pass learns from them. Secrets are masked.</span>
        {/* A new input each time, so that choosing the same file again counts. */}
        <FileButton key={String(state.busy)} multiple onChange={take} inputProps={{ "aria-label": "Transcripts" }}>
          {({ onClick }) => (
            <Action unavailable={unavailable} loading={state.busy} onClick={onClick}>
              Choose transcripts
            </Action>
          )}
        </FileButton>
      </div>
      <Problem errors={state.errors} />
    </>
  );
}
