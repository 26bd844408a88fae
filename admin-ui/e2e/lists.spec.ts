// Long lists, when something changes.
import { expect, test } from "./support/test";

test("a change reads again only the pages in view, and the others as they come into view", async ({ page, scene }) => {
  await scene.fill(150);
  const [edited, archived] = [await scene.write("To edit"), await scene.write("To archive")];
  await scene.fill(650, 151);
  await page.goto(scene.at("/entries"));
  const list = page.getByRole("list", { name: "Entries" });
  const link = (name: string) => list.getByRole("link", { name, exact: true });
  const scrollTo = (row: number) => list.evaluate((rows, row) => rows.parentElement?.scrollTo(0, row * 40), row);
  await expect(async () => {
    await scrollTo(802);
    await expect(link("Finding 1")).toBeVisible({ timeout: 200 });
  }).toPass({ intervals: [50] });

  await scrollTo(350);
  await list.getByLabel("Select Finding 445").check();
  await scene.update(edited, { title: "Edited" });
  await scene.owner(
    'mutation($id: ID!) { entryArchive(id: $id, expectedVersion: 1, reason: "Old") { userErrors { message } } }',
    { id: archived.id },
  );
  let reads = 0;
  page.on("request", (request) => /query Entries\(/.test(request.postData() ?? "") && reads++);
  await page.getByRole("button", { name: "Archive" }).click();
  await page.getByLabel("Reason").fill("Wrong");
  await page.keyboard.press("Enter");
  await expect(page.locator("header").getByText("800")).toBeVisible();
  await expect(link("Finding 445")).toBeHidden();
  expect(reads).toBeGreaterThan(0);
  expect(reads).toBeLessThanOrEqual(4);

  await scrollTo(640);
  await expect(link("Finding 150")).toBeVisible();
  await expect(list.getByRole("link", { name: /^To / })).toHaveCount(0);

  // From top to bottom, each row is there once and in its place.
  const findings = Array.from({ length: 800 }, (_, index) => `Finding ${800 - index}`);
  const titles = ["Edited", ...findings.filter((title) => title !== "Finding 445")];
  for (let row = 0; row < 800; row += 50) {
    await scrollTo(row);
    await expect(list.locator(`li[style*="translateY(${row * 40}px)"]`).getByRole("link")).toHaveText(
      titles[row] ?? "",
    );
  }
  await expect(list).toHaveCSS("height", `${800 * 40}px`);
});
