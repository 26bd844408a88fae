// Usage as tables: sums, or each pass.
import { Button, Table } from "@mantine/core";
import { Link } from "@tanstack/react-router";
import { type SumFragment, UsageHistoryDocument } from "@/graphql/generated";
import { usePages } from "@/graphql/usePages";
import { dollars } from "@/ui/format";
import { Pending } from "@/ui/states";
import { Time } from "@/ui/Time";
import classes from "./usage.module.css";

type Cost = Pick<SumFragment, "inputTokens" | "outputTokens" | "price">;

/** In whole cents, so that a column lines up. Tokens at a price that nobody knows are not free. */
export function priceOf({ price, inputTokens, outputTokens }: Cost) {
  if (price === null) return inputTokens + outputTokens > 0 ? "Unknown" : dollars(0);
  return price > 0 && price < 0.005 ? `< ${dollars(0.01)}` : dollars(Math.round(100 * price) / 100);
}

const costHeadings = ["Input", "Output", "Price"].map((name) => (
  <Table.Th key={name} data-number>
    {name}
  </Table.Th>
));

function CostCells({ cost }: { cost: Cost }) {
  return (
    <>
      <Table.Td data-number>{cost.inputTokens.toLocaleString()}</Table.Td>
      <Table.Td data-number>{cost.outputTokens.toLocaleString()}</Table.Td>
      <Table.Td data-number>{priceOf(cost)}</Table.Td>
    </>
  );
}

type Line = { name: string; sum: SumFragment };

function SumRow({ name, sum }: Line) {
  return (
    <Table.Tr>
      <Table.Td>{name}</Table.Td>
      <Table.Td data-number className="wide-only">
        {sum.passes.toLocaleString()}
      </Table.Td>
      <CostCells cost={sum} />
    </Table.Tr>
  );
}

type SumProps = { heading: string; rows: (Line & { id: string })[]; total: SumFragment };

export function SumTable({ heading, rows, total }: SumProps) {
  return (
    <Table className={classes.table} aria-label={`Usage by ${heading.toLowerCase()}`}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{heading}</Table.Th>
          <Table.Th data-number className="wide-only">
            Passes
          </Table.Th>
          {costHeadings}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>{rows.map((row) => row.sum.passes > 0 && <SumRow key={row.id} {...row} />)}</Table.Tbody>
      <Table.Tfoot>
        <SumRow name="Total" sum={total} />
      </Table.Tfoot>
    </Table>
  );
}

export function PassTable(variables: { projectId?: string; since: string }) {
  const { data, nodes, error, hasMore, loadMore } = usePages(UsageHistoryDocument, variables, (data) => data.usage);
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Table className={classes.table} aria-label="Usage by pass">
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Ended</Table.Th>
            {["Project", "Kind", "Model"].map((name) => (
              <Table.Th key={name} className="wide-only">
                {name}
              </Table.Th>
            ))}
            {costHeadings}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {nodes.map(({ pass, at, project, kind, model, cost }) => (
            <Table.Tr key={pass.id}>
              <Table.Td>
                <Link to="/passes/$id" params={{ id: pass.id }}>
                  <Time at={at} exact />
                </Link>
              </Table.Td>
              <Table.Td className="wide-only">{project.name}</Table.Td>
              <Table.Td className="wide-only">{kind}</Table.Td>
              <Table.Td className="wide-only">{model ?? "No model"}</Table.Td>
              <CostCells cost={cost} />
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {hasMore && <Button onClick={loadMore}>Show more passes</Button>}
    </>
  );
}
