// What is being typed. It is kept for the tab's life, so that no reload, wrong turn or expired sign-in loses it.
import { useState } from "react";
import type { EntryType, ScopeInput } from "@/graphql/generated";

export type Anchor = { path: string; snippet: string; commit: string | null; foundByPass?: boolean };

export type Fields = {
  type: EntryType;
  title: string;
  description: string;
  body: string;
  upfront: boolean;
  permanent: boolean;
  triggers: { paths: string[]; errors: string[] };
  anchors: Anchor[];
  /** Where a new entry is to go. */
  target?: ScopeInput;
};

export const BLANK: Fields = {
  type: "FACT",
  title: "",
  description: "",
  body: "",
  upfront: false,
  permanent: false,
  triggers: { paths: [], errors: [] },
  anchors: [],
};

export function fieldsOf(written: Partial<Fields>): Fields {
  const { type, title, description, body, upfront, permanent, triggers, anchors } = { ...BLANK, ...written };
  return {
    type,
    title,
    description,
    body,
    upfront,
    permanent,
    triggers: { paths: triggers.paths, errors: triggers.errors },
    anchors: anchors
      .filter(({ foundByPass }) => !foundByPass)
      .map(({ path, snippet, commit }) => ({ path, snippet, commit })),
  };
}

const filled = (lines: string[]) => lines.filter((line) => line.trim());

/** As the API takes them: without empty lines and rows. */
export const tidied = (fields: Fields): Fields => ({
  ...fields,
  triggers: { paths: filled(fields.triggers.paths), errors: filled(fields.triggers.errors) },
  anchors: fields.anchors.filter(({ path, snippet }) => (path + snippet).trim()),
});

/** Only these are sent, so that saving leaves alone what someone else changed in other fields. */
export const differences = (base: Fields, fields: Fields): Partial<Fields> =>
  Object.fromEntries(
    Object.entries(tidied(fields)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(base[name as keyof Fields]),
    ),
  );

const slot = (id: string) => `hardwon.draft.${id}`;

export const hasDraft = (id: string) => slot(id) in sessionStorage;

/** `base` and `version` are what the typing started from. */
export function useDraft(id: string, start: Fields, version = 0) {
  const [draft, setDraft] = useState<{ base: Fields; version: number; fields: Fields }>(
    () => JSON.parse(sessionStorage.getItem(slot(id)) ?? "null") ?? { base: start, version, fields: start },
  );
  return {
    ...draft,
    changes: differences(draft.base, draft.fields),
    change(changes: Partial<Fields>) {
      const next = { ...draft, fields: { ...draft.fields, ...changes } };
      setDraft(next);
      sessionStorage.setItem(slot(id), JSON.stringify(next));
    },
    forget: () => sessionStorage.removeItem(slot(id)),
  };
}

export type Draft = ReturnType<typeof useDraft>;
