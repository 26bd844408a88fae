// How much of the month's tokens has been used.
import { Progress, Text } from "@mantine/core";
import type { MonthlyCapQuery } from "@/graphql/generated";
import { dollars, plural } from "@/ui/format";
import { Callout } from "@/ui/states";
import { Time } from "@/ui/Time";

export function CapMeter({ budget }: { budget: MonthlyCapQuery["tokenBudget"] }) {
  const share = (100 * budget.used) / budget.monthlyCap;
  return (
    <>
      <Progress value={share} color={share >= 100 ? "red" : "blue"} aria-label="Tokens used this month" />
      <Text>
        {budget.used.toLocaleString()} of {plural(budget.monthlyCap, "token")} used
        {budget.price ? `, for ${dollars(budget.price)}` : ""}. The count starts again on{" "}
        <Time at={budget.resetsAt} exact />.
      </Text>
      {share >= 100 && <Callout tone="warn">The cap is reached, so passes ask the model nothing until then.</Callout>}
    </>
  );
}
