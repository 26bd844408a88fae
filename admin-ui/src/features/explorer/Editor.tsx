// A CodeMirror editor. It lives in a shadow root, where its styles are constructed sheets: in the document they would
// be a style element, which the content security policy forbids.
import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { graphql as graphqlLanguage } from "cm6-graphql";
import { buildClientSchema } from "graphql";
import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { CodeProps } from "./Code";
import classes from "./explorer.module.css";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--ai)" },
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: [tags.string, tags.variableName], color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.typeName, tags.attributeName], color: "var(--warn)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
]);

// CodeMirror draws its underlines as data: images, which the policy forbids too.
const underline = (colour: string) => ({ backgroundImage: "none", textDecoration: `underline wavy var(--${colour})` });

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mantine-font-family-monospace)", lineHeight: "1.6" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-gutters": { paddingLeft: "10px", border: "none", background: "none", color: "var(--muted)" },
  ".cm-placeholder": { color: "var(--muted)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--active)" },
  ".cm-lintRange-error": underline("bad"),
  ".cm-lintRange-warning, .cm-lintRange-info, .cm-lintRange-hint": underline("warn"),
  ".cm-tooltip": {
    border: "1px solid var(--line-strong)",
    borderRadius: "6px",
    background: "var(--raised)",
    boxShadow: "var(--mantine-shadow-md)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { padding: "3px", fontFamily: "var(--mantine-font-family-monospace)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px", borderRadius: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--active)", color: "inherit" },
  // With no room beside the list, a description would cover it.
  ".cm-completionInfo-left-narrow, .cm-completionInfo-right-narrow": { display: "none" },
  ".cm-completionDetail": { marginLeft: "14px", color: "var(--muted)", fontStyle: "normal" },
  ".cm-completionMatchedText": { color: "var(--accent)", textDecoration: "none" },
});

// Left to type over a selection, Chrome would carry its colours over in a style attribute.
const typeOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const text = event.inputType === "insertText" && event.data;
    if (!text || view.state.selection.main.empty || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(text), { userEvent: "input.type" });
    return true;
  },
});

const common = [
  theme,
  typeOver,
  syntaxHighlighting(colours),
  lineNumbers(),
  EditorView.lineWrapping,
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ icons: false }),
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    ...closeBracketsKeymap,
    // That one is the screen's, and runs the operation.
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
  ]),
];

const JSON_LANGUAGE = json();

/** `replaces` is the plain box, whose focus and selection carry over. */
type Props = CodeProps & { replaces: HTMLTextAreaElement | null };

export function Editor({ label, value, graphql, hint = "", onChange, replaces }: Props) {
  const language = useMemo(
    () =>
      graphql
        ? graphqlLanguage(graphql.schema && buildClientSchema(graphql.schema), {
            onShowInDocs: (_field, _type, owner) => owner && graphql.onShowType(owner),
          })
        : JSON_LANGUAGE,
    [graphql],
  );
  const [hadFocus] = useState(replaces === document.activeElement);
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [slot] = useState(() => new Compartment());
  const changed = useEffectEvent(({ doc, selection }: EditorState) => onChange?.(doc.toString(), selection.main.head));
  const create = useEffectEvent((root: ShadowRoot) => {
    const extensions = [
      common,
      slot.of(language),
      placeholder(hint),
      EditorState.readOnly.of(!onChange),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => (update.docChanged || update.selectionSet) && changed(update.state)),
    ];
    const selection = { anchor: replaces?.selectionStart ?? 0, head: replaces?.selectionEnd ?? 0 };
    const made = new EditorView({
      root,
      parent: root,
      doc: value,
      selection: hadFocus ? selection : undefined,
      extensions,
    });
    if (hadFocus) made.focus();
    return made;
  });

  // Before the next key can arrive, which would otherwise be taken for a shortcut.
  useLayoutEffect(() => {
    const element = host.current as HTMLDivElement;
    view.current = create(element.shadowRoot ?? element.attachShadow({ mode: "open" }));
    return () => view.current?.destroy();
  }, []);
  useEffect(() => view.current?.dispatch({ effects: slot.reconfigure(language) }), [slot, language]);
  useEffect(() => {
    const shown = view.current?.state.doc;
    // While it has the focus, `value` is only an echo of what was typed, and may be a key behind.
    if (shown && !(onChange && view.current?.hasFocus) && shown.toString() !== value)
      view.current?.dispatch({ changes: { from: 0, to: shown.length, insert: value } });
  }, [value, onChange]);
  return <div ref={host} className={classes.code} />;
}
