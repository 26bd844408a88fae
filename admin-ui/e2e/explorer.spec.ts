// The API explorer. The page fixture fails each of these on a policy violation, or a request to another host.
import type { Page, Route } from "@playwright/test";
import { expect, expectAccessible, test } from "./support/test";

const box = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });

async function open(page: Page) {
  await page.goto("/explorer");
  await box(page, "Operation").hover();
  await expect(page.locator(".cm-editor")).toHaveCount(3);
}

async function typeOver(page: Page, name: string, text: string) {
  await box(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("it completes, checks and runs a query, and keeps it over a reload", async ({ page }) => {
  await open(page);
  await expect(page.getByRole("region", { name: "Schema" })).toBeVisible();
  await box(page, "Operation").clear();
  // "g i" would open the inbox, if the keys left the editor.
  await page.keyboard.type("# a tag in a comment\n{ viewer { organ");
  await expect(page.getByRole("option", { name: /^organisation/ })).toBeVisible();
  await page.getByRole("option", { name: /^organisation/ }).click();
  await page.keyboard.type(" { key nope");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("nope");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(box(page, "Response")).toContainText("Cannot query field 'nope'");
  for (const _ of "nope") await page.keyboard.press("Backspace");

  await page.reload();
  await page.getByRole("button", { name: "Run query" }).click();
  await expect(box(page, "Response")).toContainText('"key": "acme"');
  await expectAccessible(page);
});

test("it runs the operation at the cursor with its variables, and follows a subscription", async ({ page, scene }) => {
  await open(page);
  await typeOver(
    page,
    "Operation",
    "query One { viewer { kind } }\nmutation Two($id: ID!) { passStart(projectId: $id) { pass { project { key } } } }",
  );
  await typeOver(page, "Variables", "[1");
  await page.getByRole("button", { name: "Run mutation" }).click();
  await expect(page.getByRole("alert")).toContainText("one JSON object");
  await typeOver(page, "Variables", JSON.stringify({ id: scene.project.id }));
  await page.getByRole("button", { name: "Run mutation" }).click();
  await expect(box(page, "Response")).toContainText(scene.project.key);
  await scene.settled();

  await typeOver(
    page,
    "Operation",
    'subscription ($id: ID) { passNotifications(projectId: $id, after: "0") { pass { state } } }',
  );
  await page.getByRole("button", { name: "Run subscription" }).click();
  await expect(box(page, "Response")).toContainText("SUCCEEDED");
  await scene.end(await scene.task("SHOP-1", "Some work"));
  await expect(page.getByText("Listening · 2 events")).toBeVisible();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("Stopped")).toBeVisible();
});

test("the schema can be searched and browsed", async ({ page }) => {
  await page.goto("/explorer");
  const docs = page.getByRole("region", { name: "Schema" });
  await docs.getByLabel("Search the schema").fill("usageSummary");
  await docs.getByRole("button", { name: "UsageSummary!" }).click();
  await docs.getByRole("button", { name: "UsageSum!" }).click();
  await expect(docs).toContainText("Tokens sent to the model.");
  await docs.getByRole("button", { name: "Back" }).click();
  await expect(docs.getByRole("heading")).toHaveText("UsageSummary");
});

test("typing goes on at the cursor when the editor takes over from the plain box", async ({ page }) => {
  const held: Route[] = [];
  await page.route("/assets/Editor-*.js", (route) => void held.push(route));
  await page.goto("/explorer");
  await box(page, "Variables").fill("before after");
  for (const _ of " after") await page.keyboard.press("ArrowLeft");
  await expect.poll(() => held.length).toBe(1);
  await held[0]?.fallback();
  await expect(page.locator(".cm-editor")).toHaveCount(3);
  await page.keyboard.type(" between");
  await expect(box(page, "Variables")).toHaveText("before between after");
});
