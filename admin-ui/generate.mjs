// Writes what is not committed: typed GraphQL operations, checked against the schema, a smaller font and the route tree.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as documentNodes from "@graphql-codegen/typed-document-node";
import * as operations from "@graphql-codegen/typescript-operations";
import { Generator, getConfig } from "@tanstack/router-generator";
import { parse, print, Source, stripIgnoredCharacters } from "graphql";
import subsetFont from "subset-font";

const read = (path) => parse(new Source(readFileSync(path, "utf8"), path));
const filename = "src/graphql/generated.ts";
const documents = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".graphql"))
  .sort()
  .map((path) => ({ location: `src/${path}`, document: read(`src/${path}`) }));

const typed = await codegen({
  filename,
  documents,
  schema: read("../schema.graphql"),
  config: { useTypeImports: true, disableDescriptions: true, scalars: { DateTime: "string", Date: "string" } },
  plugins: [{ operations: {} }, { documentNodes: {} }],
  pluginMap: { operations, documentNodes },
});
// Every operation is in the first load, and as text they are less than half the size of their syntax trees.
const asText = (tree) => `/* @__PURE__ */ gql(${JSON.stringify(stripIgnoredCharacters(print(JSON.parse(tree))))})`;
writeFileSync(filename, `import { gql } from "urql";\n${typed.replace(/\{"kind":"Document".*\}(?= as )/g, asText)}`);

// Most screens need only these letters and weights, which are little more than half of the font's Latin file.
const range = (first, last) =>
  String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, index) => first + index));
const letters = `${range(0x20, 0x7e)}${range(0xc0, 0xff)}\u00a0¡¿«»£€°·–—‘’“”„•…`;
const latin = readFileSync("node_modules/@fontsource-variable/geist/files/geist-latin-wght-normal.woff2");
mkdirSync("src/ui/font", { recursive: true });
writeFileSync(
  "src/ui/font/geist-basic.woff2",
  await subsetFont(latin, letters, { targetFormat: "woff2", variationAxes: { wght: { min: 400, max: 700 } } }),
);
// Described as the package's faces are, so that browsers take any other letter from those.
writeFileSync(
  "src/ui/font/basic.css",
  `@font-face {
  font-family: "Geist Variable";
  font-display: swap;
  font-weight: 100 900;
  src: url(./geist-basic.woff2) format("woff2");
  unicode-range: ${[...letters].map((letter) => `U+${letter.codePointAt(0).toString(16)}`)};
}`,
);

const root = process.cwd();
await new Generator({ root, config: getConfig({ target: "react", disableLogging: true }, root) }).run();
