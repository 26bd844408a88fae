// The difference between two texts, word by word.
import { diffArrays } from "diff";
import { useMemo } from "react";
import classes from "./text.module.css";

// Unlike splitting on spaces, this finds the words of Chinese and Japanese too.
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const words = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

type Run = { same: string; removed: string; added: string };

function compare(before: string, after: string): Run[] {
  const parts = diffArrays(words(before), words(after), { maxEditLength: 1500 });
  if (!parts) return [{ same: "", removed: before, added: after }];
  let run: Run = { same: "", removed: "", added: "" };
  const runs = [run];
  for (const [index, part] of parts.entries()) {
    const text = part.value.join("");
    // A space or a colon that two changes share would chop one rewritten phrase into many.
    const bridge = /^[ \p{P}]$/u.test(text) && index > 0 && index < parts.length - 1 && !part.added && !part.removed;
    if (part.added || bridge) run.added += text;
    if (part.removed || bridge) run.removed += text;
    if (!part.added && !part.removed && !bridge) {
      run = { same: text, removed: "", added: "" };
      runs.push(run);
    }
  }
  return runs;
}

export function WordDiff({ before, after }: { before: string; after: string }) {
  const runs = useMemo(() => compare(before, after), [before, after]);
  return (
    <div className={classes.diff} dir="auto">
      {runs.map(({ same, removed, added }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the runs have no identity but their order
        <span key={index}>
          {same}
          {removed && <del>{removed}</del>}
          {added && <ins>{added}</ins>}
        </span>
      ))}
    </div>
  );
}
