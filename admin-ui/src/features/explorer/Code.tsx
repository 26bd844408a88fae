// A box of code. CodeMirror weighs nearly as much as the rest of the admin, so it takes over on first use.
import type { IntrospectionQuery } from "graphql";
import { useRef } from "react";
import { serverIsBack } from "@/graphql/live";
import { createStore } from "@/ui/store";
import classes from "./explorer.module.css";

export type CodeProps = {
  label: string;
  value: string;
  /** Without it, the text is JSON. */
  graphql?: { schema?: IntrospectionQuery; onShowType: (name: string) => void };
  hint?: string;
  /** Without it, the text can only be read. */
  onChange?: (text: string, cursor: number) => void;
};

const loaded = createStore<typeof import("./Editor") | undefined>(undefined);

export const loadEditor = () =>
  serverIsBack()
    .then(() => import("./Editor"))
    // The plain boxes go on working.
    .then(loaded.set, console.warn);

export function Code(props: CodeProps) {
  const { label, value, hint, onChange } = props;
  const plain = useRef<HTMLTextAreaElement>(null);
  const Editor = loaded.useValue()?.Editor;
  if (Editor) return <Editor {...props} replaces={plain.current} />;
  return (
    <textarea
      ref={plain}
      className={classes.plain}
      aria-label={label}
      placeholder={hint}
      spellCheck={false}
      readOnly={!onChange}
      value={value}
      onFocus={loadEditor}
      onPointerEnter={loadEditor}
      onChange={({ target }) => onChange?.(target.value, target.selectionEnd)}
    />
  );
}
