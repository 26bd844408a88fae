// The search box and filters above the entry list.
import { Button, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useQuery } from "urql";
import { StagesDocument } from "@/graphql/generated";
import { useProject } from "@/shell/session";
import { useCommands } from "@/ui/commands";
import { FilterMenu } from "@/ui/FilterMenu";
import { Keys } from "@/ui/Keys";
import { Chips } from "@/ui/Page";
import { daysAgo } from "@/ui/Time";
import type { Filters } from "./filters";

type Props = {
  filters: Filters;
  feed?: boolean;
  onChange: (changes: Filters) => void;
  onClear?: () => void;
  onEnter: (query: string) => void;
};

export function FilterBar({ filters, feed, onChange, onClear, onEnter }: Props) {
  const [{ data }, askStages] = useQuery({
    query: StagesDocument,
    variables: { projectId: useProject().id },
    pause: true,
  });
  const box = useRef<HTMLInputElement>(null);
  // The URL follows a moment behind the keys, so the box keeps its own text while it has the focus.
  const [typed, setTyped] = useState(filters.q ?? "");
  useEffect(() => {
    if (document.activeElement !== box.current) setTyped(filters.q ?? "");
  }, [filters.q]);
  useCommands([{ label: "Search the list", keys: "/", keyboardOnly: true, run: () => box.current?.select() }]);
  return (
    <>
      <TextInput
        ref={box}
        size="xs"
        flex="1 1 180px"
        maw={420}
        aria-label="Search entries"
        placeholder="Search"
        leftSection={<Search />}
        rightSection={<Keys keys="/" />}
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange({ q: target.value || undefined });
        }}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
          event.preventDefault();
          event.currentTarget.blur();
          if (event.key === "Enter") onEnter(typed.trim());
        }}
      />
      <Chips>
        {!feed && (
          <FilterMenu
            label="Author"
            value={filters.author}
            options={{ PERSON: "People", AI: "AI" }}
            onChange={(author) => onChange({ author })}
          />
        )}
        <FilterMenu
          label="Stage"
          onOpen={askStages}
          value={filters.stage}
          options={Object.fromEntries(data?.feed.stages.map((stage) => [stage, stage]) ?? [])}
          onChange={(stage) => onChange({ stage })}
        />
        <FilterMenu
          label="Type"
          value={filters.type}
          options={{ RULE: "Rule", FACT: "Fact", PITFALL: "Pitfall" }}
          onChange={(type) => onChange({ type })}
        />
        <FilterMenu
          label="Scope"
          value={filters.scope}
          options={{ ORGANISATION: "Organisation", SPACE: "Space", PROJECT: "Project", TASK: "Task" }}
          onChange={(scope) => onChange({ scope })}
        />
        <FilterMenu
          label="Flag"
          value={filters.flag}
          options={{ needsReview: "Needs review", upfront: "Upfront", permanent: "Permanent" }}
          onChange={(flag) => onChange({ flag })}
        />
        <FilterMenu
          label="State"
          any="Active"
          value={filters.state}
          options={{ ARCHIVED: "Archived" }}
          onChange={(state) => onChange({ state })}
        />
        <FilterMenu
          label="Since"
          any="Any time"
          value={filters.since}
          options={{
            [daysAgo(0)]: "Today",
            [daysAgo(1)]: "Yesterday",
            [daysAgo(7)]: "A week ago",
            [daysAgo(30)]: "30 days ago",
          }}
          onChange={(since) => onChange({ since })}
        />
        {onClear && (
          <Button variant="subtle" color="gray" onClick={onClear}>
            Clear
          </Button>
        )}
      </Chips>
    </>
  );
}
