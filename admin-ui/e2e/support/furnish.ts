// Fills a project with something for every screen, and says where to look.
import type { Page } from "@playwright/test";
import { CORRECTION, LESSON } from "./learning";
import type { Scene } from "./scene";

type Screen = { name: string; address: string; shows: string; next?: (page: Page) => Promise<unknown> };

export async function furnish(scene: Scene, answers: unknown[]): Promise<Screen[]> {
  const task = await scene.task(
    "payments_service_pull_request_number_41_second_attempt_after_review",
    "Fix the flaky payment tests",
    {
      branch: "fix/payment-tests",
      text: "The payment tests fail about once in five runs. Find out why, and **don't** just retry them.",
    },
  );
  const run = await scene.run("develop", task);
  await scene.write("Never edit a migration that has shipped", {
    type: "RULE",
    description: "Add a new one instead",
    upfront: true,
    permanent: true,
  });
  await scene.write("Заказы хранятся семь лет", { description: "注文は七年間保存する" });
  const port = await scene.write("The staging API listens on port 8080", { description: "For smoke tests" });
  await scene.mark(port, "compose.yaml now maps port 9090, and nothing listens on 8080.", run);
  const first = await scene.write(
    "Adding an index locks the orders table",
    {
      type: "PITFALL",
      description: "Before changing the schema of a large table",
      body: "A plain `CREATE INDEX` blocks writes for a minute.",
      triggers: { paths: ["migrations/**"], errors: ["canceling statement due to lock timeout"] },
      anchors: [{ path: "config/database.yml", snippet: "lock_timeout: 5s" }],
    },
    run,
  );
  const body = `A plain \`CREATE INDEX\` blocks writes for about four minutes.\n\n- Build it concurrently\n- Outside a transaction\n\n\`\`\`sql\nCREATE INDEX CONCURRENTLY orders_by_customer ON orders (customer_id);\n\`\`\``;
  const entry = await scene.update(first, { body }, run);
  await scene.write("Keep the old client until the cut-over", { scope: { kind: "TASK" } }, run);
  await scene.propose("Squash commits before merging", {
    type: "RULE",
    description: "So that main stays easy to bisect",
  });
  await scene.add(task, "REVIEW_FINDING", CORRECTION);
  await scene.task("SHOP-42", "Send invoices as PDF", { branch: "invoices-pdf" });
  answers.push({ lessons: [LESSON] });
  await scene.end(task);
  const pass = await scene.settled();

  const press = (keys: string, shows: string) => async (page: Page) => {
    await page.keyboard.press(keys);
    await page.getByText(shows).first().waitFor();
  };
  const inbox = `/inbox?project=${scene.project.key}`;
  return [
    { name: "overview", address: scene.at(), shows: "1 proposal" },
    {
      name: "entries",
      address: scene.at("/entries"),
      shows: entry.title,
      next: async (page) => page.getByRole("checkbox").nth(1).check(),
    },
    { name: "feed", address: scene.at(`/feed?open=${entry.id}`), shows: "History" },
    { name: "entry", address: `/entries/${entry.id}`, shows: "History" },
    { name: "archive", address: `/entries/${port.id}`, shows: "History", next: press("d", "Agents stop seeing it") },
    { name: "inbox", address: inbox, shows: "Proposed as" },
    { name: "declined", address: `${inbox}&tab=declined`, shows: "Nothing declined" },
    { name: "passes", address: scene.at("/passes"), shows: "Succeeded", next: press("ControlOrMeta+k", "Go to Inbox") },
    {
      name: "pass",
      address: `/passes/${pass}`,
      shows: "1 proposal",
      next: (page) => page.getByText(LESSON.title).click(),
    },
    { name: "tasks", address: scene.at("/tasks"), shows: "SHOP-42" },
    { name: "task", address: `/tasks/${task.id}`, shows: "Review finding" },
    { name: "briefing", address: scene.at("/briefing"), shows: "Characters" },
    { name: "notifications", address: `/notifications?open=${pass}`, shows: "1 proposal" },
    { name: "audit", address: `/audit?project=${scene.project.key}`, shows: "Queued a pass" },
    {
      name: "audit-event",
      address: `/audit?entry=${entry.id}&action=ENTRY_UPDATED`,
      shows: entry.title,
      next: async (page) => {
        await page.getByRole("link", { name: entry.title }).click();
        await page.getByText("What changed").waitFor();
      },
    },
    { name: "usage", address: "/usage", shows: "tokens used" },
    {
      name: "explorer",
      address: "/explorer",
      shows: "A project by its key",
      next: press("ControlOrMeta+Enter", '"data"'),
    },
    { name: "editor", address: `/entries/${entry.id}`, shows: "History", next: press("e", "Path triggers") },
  ];
}
