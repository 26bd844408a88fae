// The code that an entry depends on, and what the last check found.
import { Badge } from "@mantine/core";
import type { EntryDetailFragment } from "@/graphql/generated";
import { Clip, Facts, Fold, Muted, Rows, Verbatim } from "@/ui/Facts";
import { label } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Time } from "@/ui/Time";

const COLOURS = { UNCHECKED: "gray", INTACT: "green", MOVED: "blue", CHANGED: "yellow" };

export function Anchors({ anchors }: Pick<EntryDetailFragment, "anchors">) {
  if (!anchors.length) return null;
  return (
    <Section title="Anchors" description="The code that this depends on. Each pass checks it against the repository.">
      <Rows>
        {anchors.map(({ path, snippet, commit, state, currentPath, line, verifiedAt, foundByPass }) => (
          <Fold
            key={path + snippet}
            summary={
              <>
                <Clip>
                  <code>{[currentPath ?? path, line].filter(Boolean).join(":")}</code>
                </Clip>
                {verifiedAt && (
                  <Muted wideOnly>
                    Verified <Time at={verifiedAt} />
                  </Muted>
                )}
                <Badge color={COLOURS[state]}>{label(state)}</Badge>
              </>
            }
          >
            {snippet ? <Verbatim>{snippet}</Verbatim> : "It depends only on the file being there."}
            <Facts
              inline
              facts={{
                "Given for": currentPath && currentPath !== path && <code>{path}</code>,
                Commit: commit && <code>{commit.slice(0, 10)}</code>,
                "Found by": foundByPass && "A pass",
                "Last verified": verifiedAt ? <Time at={verifiedAt} exact /> : "Never",
              }}
            />
          </Fold>
        ))}
      </Rows>
    </Section>
  );
}
