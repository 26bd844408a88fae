// Tries the API as the signed-in person, with the schema's completion, checks and descriptions.
import { Button, Menu } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { getIntrospectionQuery, type IntrospectionQuery } from "graphql";
import { ChevronDown, Play, Square } from "lucide-react";
import { useMemo, useState } from "react";
import { useQuery } from "urql";
import { useSession } from "@/shell/session";
import { Action } from "@/ui/Action";
import { Page } from "@/ui/Page";
import { Pending, Problem } from "@/ui/states";
import { Code, loadEditor } from "./Code";
import { Docs } from "./Docs";
import { examples, FIRST } from "./examples";
import classes from "./explorer.module.css";
import { operationAt, useRun } from "./useRun";

const INTROSPECTION = getIntrospectionQuery();

/** Asked once, since a schema doesn't go stale as data does. */
function useSchema() {
  const [known, setKnown] = useState<IntrospectionQuery>();
  const [{ data, error }] = useQuery<IntrospectionQuery>({ query: INTROSPECTION, pause: !!known });
  if (data && !known) setKnown(data);
  return { schema: known, error };
}

export function Explorer() {
  const { viewer, project } = useSession();
  const { schema, error } = useSchema();
  const [draft, setDraft] = useSessionStorage({
    key: `hardwon.explorer.${viewer.person?.id}`,
    defaultValue: { query: FIRST, variables: "" },
    getInitialValueInEffect: false,
  });
  const [cursor, setCursor] = useState(0);
  const [trail, setTrail] = useState<string[]>([]);
  const graphql = useMemo(() => ({ schema, onShowType: (name: string) => setTrail([name]) }), [schema]);
  const operation = useMemo(() => operationAt(draft.query, cursor), [draft.query, cursor]);
  const { text, status, problem, running, run, stop } = useRun();
  function start() {
    loadEditor();
    run(draft.query, draft.variables, operation);
  }

  const actions = (
    <>
      <Menu position="bottom-end" returnFocus={false}>
        <Menu.Target>
          <Button rightSection={<ChevronDown />}>Examples</Button>
        </Menu.Target>
        <Menu.Dropdown>
          {Object.entries(examples(project?.id)).map(([name, { query, variables }]) => (
            <Menu.Item key={name} onClick={() => setDraft({ query, variables: JSON.stringify(variables, null, 2) })}>
              {name}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Action primary icon={running ? Square : Play} keys="mod+enter" onClick={running ? stop : start}>
        {running ? "Stop" : `Run ${operation?.kind ?? "query"}`}
      </Action>
    </>
  );
  return (
    <Page title="API explorer" actions={actions} width="full">
      <div className={classes.explorer}>
        <section className={classes.operation}>
          <h2>
            Operation <span>{operation?.name}</span>
          </h2>
          <Code
            label="Operation"
            value={draft.query}
            graphql={graphql}
            onChange={(query, cursor) => {
              setDraft((old) => ({ ...old, query }));
              setCursor(cursor);
            }}
          />
        </section>
        <section className={classes.variables}>
          <h2>Variables</h2>
          <Code
            label="Variables"
            value={draft.variables}
            hint="{}"
            onChange={(variables) => setDraft((old) => ({ ...old, variables }))}
          />
        </section>
        <section className={classes.response}>
          <h2>
            Response <span role="status">{status}</span>
          </h2>
          {problem && <Problem errors={[{ message: problem }]} />}
          <Code label="Response" value={text} hint="The answer appears here." />
        </section>
        {schema ? (
          <Docs schema={schema.__schema} trail={trail} onTrail={setTrail} />
        ) : (
          <section className={classes.docs}>
            <Pending error={error} />
          </section>
        )}
      </div>
    </Page>
  );
}
