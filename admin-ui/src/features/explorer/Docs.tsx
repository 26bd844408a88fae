// The schema's own descriptions, to browse by type or to search.
import { ActionIcon, TextInput } from "@mantine/core";
import type { IntrospectionInputValue, IntrospectionSchema, IntrospectionType, IntrospectionTypeRef } from "graphql";
import { ArrowLeft, Search } from "lucide-react";
import { createElement, useState } from "react";
import classes from "./explorer.module.css";

const MOST_MATCHES = 80;

type Member = {
  name: string;
  description?: string | null;
  type?: IntrospectionTypeRef;
  args?: readonly IntrospectionInputValue[];
};

function membersOf(type: IntrospectionType): readonly Member[] {
  if (type.kind === "ENUM") return type.enumValues;
  if (type.kind === "INPUT_OBJECT") return type.inputFields;
  return type.kind === "OBJECT" || type.kind === "INTERFACE" ? type.fields : [];
}

function spelled(type: IntrospectionTypeRef): string {
  if (type.kind === "NON_NULL") return `${spelled(type.ofType)}!`;
  return type.kind === "LIST" ? `[${spelled(type.ofType)}]` : type.name;
}

/** The schema's descriptions use no Markdown but backticks. */
const Description = ({ text }: { text?: string | null }) =>
  text && (
    <p>{text.split("`").map((part, index) => (index % 2 ? createElement("code", { key: index }, part) : part))}</p>
  );

/** Matches by name come before those by description, and the root types' before the others'. */
function find(types: IntrospectionType[], text: string) {
  const all = types.flatMap((type) => [
    { owner: undefined, member: { name: "type", description: type.description, type } as Member, name: type.name },
    ...membersOf(type).map((member) => ({ owner: type.name, member, name: member.name })),
  ]);
  const has = (words?: string | null) => words?.toLowerCase().includes(text.toLowerCase());
  return [...new Set([...all.filter(({ name }) => has(name)), ...all.filter(({ member }) => has(member.description))])];
}

type Props = { schema: IntrospectionSchema; trail: string[]; onTrail: (trail: string[]) => void };

export function Docs({ schema, trail, onTrail }: Props) {
  const [typed, setTyped] = useState("");
  const named = (name?: string) => schema.types.filter((type) => type.name === name);
  const roots = [schema.queryType, schema.mutationType, schema.subscriptionType].flatMap((root) => named(root?.name));
  const types = [...new Set([...roots, ...schema.types])].filter(({ name }) => !name.startsWith("__"));
  const [shown] = named(trail.at(-1));
  const text = typed.trim();
  const matches = text ? find(types, text) : [];
  function go(to: string[]) {
    setTyped("");
    onTrail(to);
  }
  const open = (type: IntrospectionTypeRef) => go([...trail, spelled(type).replace(/\W/g, "")]);

  return (
    <section aria-label="Schema" className={classes.docs}>
      <header>
        {trail.length > 0 && (
          <ActionIcon aria-label="Back" onClick={() => go(trail.slice(0, -1))}>
            <ArrowLeft />
          </ActionIcon>
        )}
        <TextInput
          size="xs"
          flex={1}
          aria-label="Search the schema"
          placeholder="Search the schema"
          leftSection={<Search />}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div key={text || shown?.name} tabIndex={0}>
        {text ? (
          <>
            {matches.slice(0, MOST_MATCHES).map(({ owner, member, name }) => (
              <Definition key={`${owner}.${name}`} owner={owner} member={member} onOpen={open} />
            ))}
            {!matches.length && <p>No matches.</p>}
            {matches.length > MOST_MATCHES && <p>Type more to narrow down {matches.length} matches.</p>}
          </>
        ) : shown ? (
          <>
            <h2>{shown.name}</h2>
            <Description text={shown.description} />
            {membersOf(shown).map((member) => (
              <Definition key={member.name} member={member} onOpen={open} />
            ))}
          </>
        ) : (
          roots.map((root) => (
            <div key={root.name}>
              <h2>{root.name}</h2>
              {membersOf(root).map((member) => (
                <Definition key={member.name} member={member} onOpen={open} />
              ))}
            </div>
          ))
        )}
      </div>
    </section>
  );
}

type DefinitionProps = { owner?: string; member: Member; onOpen: (type: IntrospectionTypeRef) => void };

function Definition({ owner, member: { name, description, type, args = [] }, onOpen }: DefinitionProps) {
  const link = (type: IntrospectionTypeRef) => (
    <button type="button" onClick={() => onOpen(type)}>
      {spelled(type)}
    </button>
  );
  return (
    <div className={classes.definition}>
      <code>
        {owner && `${owner}.`}
        <b>{name}</b>
        {args.length > 0 && "("}
        {args.map((argument) => (
          <span key={argument.name}>
            {argument.name}: {link(argument.type)}
            {argument.defaultValue && argument.defaultValue !== "null" && ` = ${argument.defaultValue}`}
          </span>
        ))}
        {args.length > 0 && ")"}
        {type && <>: {link(type)}</>}
      </code>
      <Description text={description} />
    </div>
  );
}
