// A bar for each day or month. The table below it gives the same figures to keyboards and screen readers.
import { Tooltip } from "@mantine/core";
import type { SumFragment } from "@/graphql/generated";
import { plural } from "@/ui/format";
import { longName, shortName } from "./periods";
import { priceOf } from "./tables";
import classes from "./usage.module.css";

type Props = { periods: { start: string; sum: SumFragment }[]; monthly: boolean; inDollars: boolean };

const MOST_LABELS = 6;
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const money = new Intl.NumberFormat(undefined, {
  style: "currency",
  currency: "USD",
  currencyDisplay: "narrowSymbol",
  maximumFractionDigits: 4,
  trailingZeroDisplay: "stripIfInteger",
});

/** Round values, from the first at or above `highest` down to zero. */
function ticks(highest: number) {
  const power = 10 ** Math.floor(Math.log10(highest / 4));
  const step = ([1, 2, 5].find((each) => 4 * each * power >= highest) ?? 10) * power;
  const count = Math.ceil(highest / step);
  return Array.from({ length: count + 1 }, (_, index) => (count - index) * step);
}

export function Chart({ periods, monthly, inDollars }: Props) {
  const parts = (sum: SumFragment): Record<string, number> =>
    inDollars ? { price: sum.price ?? 0 } : { input: sum.inputTokens, output: sum.outputTokens };
  const highest = Math.max(...periods.map(({ sum }) => Object.values(parts(sum)).reduce((one, other) => one + other)));
  if (!highest)
    return (
      <div className={classes.blank}>
        {inDollars ? "No price is known for these passes." : "These passes asked no model."}
      </div>
    );
  const lines = ticks(Math.max(highest, inDollars ? 0.0004 : 4));
  const top = lines[0] ?? highest;
  const every = Math.ceil(periods.length / MOST_LABELS);
  return (
    <div role="img" aria-label={`${inDollars ? "Price" : "Tokens"} by ${monthly ? "month" : "day"}`}>
      <div className={classes.chart}>
        <div className={classes.axis}>
          {lines.map((value) => (
            <span key={value}>{(inDollars ? money : compact).format(value)}</span>
          ))}
        </div>
        <div className={classes.plot}>
          <div className={classes.grid}>
            {lines.map((value) => (
              <span key={value} />
            ))}
          </div>
          {periods.map(({ start, sum }, index) => (
            <Tooltip key={start} openDelay={0} label={<Figures name={longName(start, monthly)} sum={sum} />}>
              <div className={classes.bar}>
                {Object.entries(parts(sum)).map(
                  ([part, value]) =>
                    value > 0 && <i key={part} data-part={part} style={{ height: `${(100 * value) / top}%` }} />,
                )}
                {(periods.length - 1 - index) % every === 0 && <span>{shortName(start, monthly)}</span>}
              </div>
            </Tooltip>
          ))}
        </div>
      </div>
      <div className={classes.legend}>
        <i /> {inDollars ? "US dollars" : "Input"}
        {!inDollars && (
          <>
            <i data-part="output" /> Output
          </>
        )}
      </div>
    </div>
  );
}

function Figures({ name, sum }: { name: string; sum: SumFragment }) {
  return (
    <>
      <strong>{name}</strong>
      <div>{plural(sum.passes, "pass", "passes")}</div>
      {sum.passes > 0 && (
        <div>
          {sum.inputTokens.toLocaleString()} in, {sum.outputTokens.toLocaleString()} out
        </div>
      )}
      {sum.price !== null && <div>{priceOf(sum)}</div>}
    </>
  );
}
