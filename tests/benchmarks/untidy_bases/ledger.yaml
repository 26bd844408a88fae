files:
  src/config.ts: |
    export const config = {
      // Defaults for a laptop. Deployments set their own.
      poolSize: Number(process.env.DB_POOL_SIZE ?? 5),
      invoiceDueDays: 21,
      roundingMode: "half-even",
    };
  src/export/datev.ts: |
    import { stringify } from "csv-stringify/sync";

    export function toDatev(rows: Row[]) {
      return stringify(rows, { delimiter: ";", record_delimiter: "windows" });
    }
  test/webhooks.test.ts: |
    // Short, so that the test is quick.
    const WEBHOOK_RETRY_LIMIT = 2;
  src/webhooks.ts: |
    export const WEBHOOK_RETRY_LIMIT = 8;
  docs/history.md: |
    # History
    Until 2023 the code had `LEDGER_ENGINE = "mysql"`.
  src/db.ts: |
    export const LEDGER_ENGINE = "postgres";
  package.json: |
    { "name": "ledger", "packageManager": "pnpm@10.4.1", "scripts": { "test": "vitest run" } }
groups:
  - kind: True, though some code seems to disagree
    entries:
      - title: Production runs with 40 database connections
        description: Before adding a replica of the service.
        body: Operations set `DB_POOL_SIZE` to 40 in production, and the database allows 200 in all, so five replicas is the ceiling.
  - kind: True, though some code seems to disagree
    entries:
      - title: Webhooks are tried 8 times
        description: Why a customer gets late repeats.
        body: "`WEBHOOK_RETRY_LIMIT` is 8 because the largest customer's endpoint is down for hours each weekend."
  - kind: True, though some code seems to disagree
    entries:
      - author: person
        title: The ledger runs on PostgreSQL
        description: Don't write portable SQL.
        body: "`LEDGER_ENGINE` is postgres, and we rely on its deferred constraints."
  - kind: The AI's, contradicted by the code
    keeps: [21]
    entries:
      - fate: yields
        title: Invoices fall due after 14 days
        description: Reminders start the day after.
        body: Sales chose 14 days as the due period for invoices, so that reminders go out within the month.
  - kind: A person's, contradicted by the code
    entries:
      - fate: marked
        author: person
        type: RULE
        title: Install packages with yarn
        description: The project's package manager.
        body: Always use yarn, which `packageManager` pins, so that the lock file stays consistent.
  - kind: Repeats, one with an exception
    keeps: [semicolon, Austria, comma, "2048"]
    entries:
      - fate: merges
        type: PITFALL
        title: The tax adviser's import needs semicolons
        description: An export is rejected without a message.
        body: |
          The adviser's software silently rejects files unless:

          1. fields are separated by semicolons;
          2. lines end in CRLF;
          3. no line is longer than 2048 bytes.
      - fate: merges
        type: PITFALL
        title: Exports for the tax adviser are semicolon-separated
        description: The format of the monthly file.
        body: Separate fields with semicolons and end lines with CRLF. The adviser in Austria is the odd one out and wants commas.
  - kind: Near-repeats that differ
    entries:
      - title: Credit notes must be signed before they are sent
        description: The order of steps.
        body: Sign a credit note before sending it, since the portal checks the signature on arrival.
      - title: Reminders must be sent before they are signed
        description: The order of steps.
        body: Send a reminder before signing it, since the portal adds a stamp that the signature must cover.
  - kind: A later decision replaces an earlier one
    keeps: [monthly]
    entries:
      - fate: yields
        title: Statements go out weekly
        description: How often customers hear from us.
        body: Finance decided that account statements are sent weekly.
        later: { description: The rhythm of account statements. }
      - title: Statements go out monthly
        description: How often customers hear from us.
        body: Finance decided that account statements are sent monthly.
  - kind: Only unfamiliar
    entries:
      - type: PITFALL
        title: The bank's test server resets every night
        description: Yesterday's mandates are gone.
        body: Run `seed_mandates` from the operations repository each morning before testing direct debits.
