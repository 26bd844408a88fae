// Working through marks and proposals.
import { expect, test } from "./support/test";

test("a mark shows its explanation, and Reviewed clears it", async ({ page, scene }) => {
  const entry = await scene.write("The API listens on 8080");
  await page.goto(`/entries/${entry.id}`);
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Mark for review" }).click();
  await page.getByLabel("Reason").fill("The compose file says 9090.");
  await page.getByRole("button", { name: "Mark for review" }).click();
  await expect(page.getByText("Needs review").first()).toBeVisible();

  await page.goto(`/inbox?project=${scene.project.key}`);
  await expect(page.getByRole("article")).toContainText("The compose file says 9090.");
  await page.getByRole("button", { name: "Reviewed" }).click();
  await expect(page.getByText("Nothing waits for you")).toBeVisible();
  expect(await scene.read(entry)).toMatchObject({ needsReview: false });
});

test("one key accepts, edits or dismisses a proposal, and the next one opens", async ({ page, scene }) => {
  for (const title of ["Dismiss me", "Edit me", "Accept me"]) await scene.propose(title);
  const heading = (name: string) => page.getByRole("article").getByRole("heading", { name });
  await page.goto(`/inbox?project=${scene.project.key}`);
  await expect(heading("Accept me")).toBeVisible();
  await page.keyboard.press("a");
  await expect(heading("Edit me")).toBeVisible();
  await page.keyboard.press("e");
  await page.getByLabel("Title").fill("Edited");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(heading("Dismiss me")).toBeVisible();
  await page.keyboard.press("d");
  await expect(page.getByText("Nothing waits for you")).toBeVisible();

  await page.keyboard.type("ge");
  await expect(page.getByRole("list", { name: "Entries" }).getByRole("link")).toHaveText(["Edited", "Accept me"]);
});

test("what was declined on a form is under Declined alone, and can be accepted after all", async ({ page, scene }) => {
  await scene.decline("Deploys stop on Fridays");
  await scene.propose("Still waiting");
  await page.goto(`/inbox?project=${scene.project.key}`);
  const rows = page.getByRole("list", { name: "Inbox" }).getByRole("link");
  await expect(rows).toHaveText(["Still waiting"]);
  await page.getByText("Declined", { exact: true }).click();
  await expect(rows).toHaveText(["Deploys stop on Fridays"]);
  await expect(page.getByRole("article")).toContainText("You declined this");
  await expect(page.getByRole("main")).not.toContainText("nobody has confirmed it");
  await page.getByRole("button", { name: "Accept" }).click();
  await expect(page.getByText("Nothing declined")).toBeVisible();
  await page.keyboard.type("ge");
  await expect(page.getByRole("list", { name: "Entries" }).getByRole("link")).toHaveText(["Deploys stop on Fridays"]);
});
