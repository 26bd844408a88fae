// Writes the code that is not committed: typed GraphQL operations, checked against the schema, and the route tree.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as documentNodes from "@graphql-codegen/typed-document-node";
import * as operations from "@graphql-codegen/typescript-operations";
import { Generator, getConfig } from "@tanstack/router-generator";
import { parse, Source } from "graphql";

const read = (path) => parse(new Source(readFileSync(path, "utf8"), path));
const filename = "src/graphql/generated.ts";
const documents = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".graphql"))
  .sort()
  .map((path) => ({ location: `src/${path}`, document: read(`src/${path}`) }));

writeFileSync(
  filename,
  await codegen({
    filename,
    documents,
    schema: read("../schema.graphql"),
    config: { useTypeImports: true, disableDescriptions: true, scalars: { DateTime: "string", Date: "string" } },
    plugins: [{ operations: {} }, { documentNodes: {} }],
    pluginMap: { operations, documentNodes },
  }),
);

const root = process.cwd();
await new Generator({ root, config: getConfig({ target: "react", disableLogging: true }, root) }).run();
