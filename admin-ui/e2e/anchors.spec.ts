// Tying an entry to the code that it depends on.
import { expect, test } from "./support/test";

test("anchors are added, kept and removed in the editor", async ({ page, scene }) => {
  const kept = { path: "config/database.yml", snippet: "pool: 5", commit: "ab".repeat(20) };
  const added = { path: "src/pool.py", snippet: "def size():\n    return 5", commit: null };
  const { id } = await scene.write("The pool holds five connections", { anchors: [kept] });
  const saved = async () =>
    (await scene.owner("query($id: ID!) { entry(id: $id) { anchors { path snippet commit } } }", { id })).anchors;
  await page.goto(`/entries/${id}`);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("button", { name: "Add anchor" }).click();
  await page.getByLabel("File", { exact: true }).last().fill(added.path);
  await page.getByLabel("Lines of code").last().fill(added.snippet);
  await page.getByRole("button", { name: "Add anchor" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("heading", { name: "Anchors" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Anchors" })).toContainText(added.path);
  expect(await saved()).toEqual([kept, added]);
  await expect(page.getByRole("region", { name: "History" }).locator("ins")).toContainText(added.path);

  await page.getByRole("button", { name: "Edit" }).click();
  for (const _ of [kept, added]) await page.getByRole("button", { name: "Remove anchor" }).first().click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("v3")).toBeVisible();
  expect(await saved()).toEqual([]);
});

test("a conflict shows what became of the anchors", async ({ page, scene }) => {
  const entry = await scene.write("The pool is small", { anchors: [{ path: "pool.yml", snippet: "size: five" }] });
  await page.goto(`/entries/${entry.id}`);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Lines of code").fill("size: six");
  await scene.update(entry, { anchors: [{ path: "pool.yml", snippet: "size: ten" }] });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("region", { name: "Their change" }).locator("ins")).toHaveText("ten");
  await expect(page.getByRole("region", { name: "Your change" }).locator("ins")).toHaveText("six");
});

test("a proposal shows the name and the anchors that accepting it would store", async ({ page, scene }) => {
  await scene.propose("The pool is small", { name: "small-pool", anchors: [{ path: "pool.yml" }] });
  await page.goto(`/inbox?project=${scene.project.key}`);
  await expect(page.getByRole("region", { name: "Anchors" })).toContainText("pool.yml");
  await expect(page.getByRole("region", { name: "Proposal" })).toContainText("small-pool");
});
