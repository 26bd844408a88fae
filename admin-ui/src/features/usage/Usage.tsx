// What passes used, in tokens and dollars: over time, and by project, model and pass.
import { Button, SegmentedControl, Text } from "@mantine/core";
import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { ChartColumn } from "lucide-react";
import { useQuery } from "urql";
import { MonthlyCapDocument, type SumFragment, UsageSummaryDocument } from "@/graphql/generated";
import { useSession } from "@/shell/session";
import { FilterMenu } from "@/ui/FilterMenu";
import { plural } from "@/ui/format";
import { Chips, Page, Section } from "@/ui/Page";
import { Empty, Pending } from "@/ui/states";
import { daysAgo, startOfDay } from "@/ui/Time";
import { CapMeter } from "./CapMeter";
import { Chart } from "./Chart";
import type { Choices } from "./choices";
import { firstDay, longName, RANGES } from "./periods";
import { PassTable, priceOf, SumTable } from "./tables";
import classes from "./usage.module.css";

export function Usage() {
  const { projects } = useSession();
  const { range, project, show, by } = useSearch({ from: "/_app/usage" });
  const navigate = useNavigate({ from: "/usage" });
  const change = (changes: Choices) => navigate({ search: (old) => ({ ...old, ...changes }), replace: true });
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  const monthly = range === "year";
  const projectId = projects.find(({ key }) => key === project)?.id ?? project;
  const variables = { firstDay: firstDay(range), lastDay: daysAgo(0), timeZone, projectId, monthly };
  const [{ data, error, operation }] = useQuery({ query: UsageSummaryDocument, variables });
  const summary = data?.usageSummary;
  // The last answer stays on screen while the next range loads.
  const inMonths = operation?.variables.monthly ?? monthly;

  const toolbar = (
    <Chips>
      <FilterMenu
        label={range ? "Range" : "Last 30 days"}
        any="Last 30 days"
        value={range}
        options={RANGES}
        onChange={(range) => change({ range })}
      />
      <FilterMenu
        label="Project"
        any="All projects"
        value={project}
        options={Object.fromEntries(projects.map(({ key, name }) => [key, name]))}
        onChange={(project) => change({ project })}
      />
    </Chips>
  );
  const heading = { period: inMonths ? "Month" : "Day", project: "Project", model: "Model", pass: "Pass" };
  const rows = summary && {
    period: summary.periods.toReversed().map(({ start, sum }) => ({ id: start, name: longName(start, inMonths), sum })),
    project: summary.projects.map(({ project, sum }) => ({ ...project, sum })),
    model: summary.models.map(({ model, sum }) => ({ id: model ?? "", name: model ?? "No model", sum })),
  };
  return (
    <Page title="Usage" toolbar={toolbar} width={920}>
      {!summary || !rows ? (
        <Pending error={error} />
      ) : summary.total.passes ? (
        <>
          <Totals total={summary.total} />
          <Section
            title="Over time"
            description={`In ${timeZone.replaceAll("_", " ")} time.`}
            actions={
              <SegmentedControl
                aria-label="Measure"
                data={["Tokens", "Price"]}
                value={show ? "Price" : "Tokens"}
                onChange={(value) => change({ show: value === "Price" ? "price" : undefined })}
              />
            }
          >
            <Chart periods={summary.periods} monthly={inMonths} inDollars={!!show} />
          </Section>
          <Cap />
          <Section
            title="Breakdown"
            actions={
              <SegmentedControl
                aria-label="Break down by"
                data={Object.entries(heading).map(([value, label]) => ({ value, label }))}
                value={by ?? "period"}
                onChange={(value) => change({ by: value === "period" ? undefined : (value as Choices["by"]) })}
              />
            }
          >
            {by === "pass" ? (
              <PassTable projectId={projectId} since={startOfDay(variables.firstDay)} />
            ) : (
              <SumTable heading={heading[by ?? "period"]} rows={rows[by ?? "period"]} total={summary.total} />
            )}
          </Section>
        </>
      ) : (
        <>
          <Empty icon={ChartColumn} title="No passes in these days">
            The tokens that each pass uses, and their price, are added up here.
          </Empty>
          <Cap />
        </>
      )}
    </Page>
  );
}

function Totals({ total }: { total: SumFragment }) {
  const figures = {
    Price: priceOf(total),
    Passes: total.passes.toLocaleString(),
    "Input tokens": total.inputTokens.toLocaleString(),
    "Output tokens": total.outputTokens.toLocaleString(),
  };
  return (
    <section aria-label="Totals">
      <dl className={classes.totals}>
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {total.unpriced > 0 && (
        <Text c="dimmed" size="xs" mt={8}>
          The price leaves out {plural(total.unpriced, "pass", "passes")} with a model whose prices aren't known.
        </Text>
      )}
    </section>
  );
}

function Cap() {
  const isOwner = useSession().viewer.permissions.includes("ADMINISTER");
  const [{ data, error }] = useQuery({ query: MonthlyCapDocument, pause: !isOwner });
  return (
    <Section
      title="Monthly cap"
      description={isOwner ? "All projects, by UTC's month." : "Only an owner can see and set the cap."}
      actions={
        isOwner && (
          <Button component={Link} to="/settings/model">
            Change the cap
          </Button>
        )
      }
    >
      {isOwner && (data ? <CapMeter budget={data.tokenBudget} /> : <Pending error={error} />)}
    </Section>
  );
}
