// The schema's own descriptions, to browse by type or to search.
import { ActionIcon, TextInput } from "@mantine/core";
import {
  astFromValue,
  type GraphQLArgument,
  type GraphQLNamedType,
  type GraphQLSchema,
  type GraphQLType,
  getNamedType,
  isEnumType,
  isIntrospectionType,
  print,
} from "graphql";
import { ArrowLeft, Search } from "lucide-react";
import { useState } from "react";
import { Markdown } from "@/ui/Markdown";
import classes from "./explorer.module.css";

const MOST_MATCHES = 80;

type Member = { name: string; description?: string | null; type?: GraphQLType; args?: readonly GraphQLArgument[] };

const membersOf = (type: GraphQLNamedType): readonly Member[] =>
  isEnumType(type) ? type.getValues() : "getFields" in type ? Object.values(type.getFields()) : [];

/** Matches by name come before those by description, and the root types' before the others'. */
function find(types: GraphQLNamedType[], text: string) {
  const all = types.flatMap((type) => [
    { owner: undefined, member: { name: "type", description: type.description, type } as Member, name: type.name },
    ...membersOf(type).map((member) => ({ owner: type.name, member, name: member.name })),
  ]);
  const has = (words?: string | null) => words?.toLowerCase().includes(text.toLowerCase());
  return [...new Set([...all.filter(({ name }) => has(name)), ...all.filter(({ member }) => has(member.description))])];
}

type Props = { schema: GraphQLSchema; trail: string[]; onTrail: (trail: string[]) => void };

export function Docs({ schema, trail, onTrail }: Props) {
  const [typed, setTyped] = useState("");
  const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()].filter(
    (type) => !!type,
  );
  const types = [...new Set([...roots, ...Object.values(schema.getTypeMap())])];
  const shown = schema.getType(trail.at(-1) ?? "");
  const text = typed.trim();
  const matches = text
    ? find(
        types.filter((type) => !isIntrospectionType(type)),
        text,
      )
    : [];
  function go(to: string[]) {
    setTyped("");
    onTrail(to);
  }
  const open = (type: GraphQLType) => go([...trail, getNamedType(type).name]);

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
            {shown.description && <Markdown>{shown.description}</Markdown>}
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

function defaultOf({ defaultValue, type }: GraphQLArgument) {
  const value = defaultValue != null && astFromValue(defaultValue, type);
  return value && ` = ${print(value)}`;
}

type DefinitionProps = { owner?: string; member: Member; onOpen: (type: GraphQLType) => void };

function Definition({ owner, member: { name, description, type, args = [] }, onOpen }: DefinitionProps) {
  const link = (type: GraphQLType) => (
    <button type="button" onClick={() => onOpen(type)}>
      {String(type)}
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
            {defaultOf(argument)}
          </span>
        ))}
        {args.length > 0 && ")"}
        {type && <>: {link(type)}</>}
      </code>
      {description && <Markdown>{description}</Markdown>}
    </div>
  );
}
