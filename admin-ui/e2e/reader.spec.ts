// What someone without change permission sees.
import { expect, signInAsReader, test } from "./support/test";

signInAsReader("reader@example.com");

test("a reader is told why a control is unavailable, and can propose", async ({ page, scene }) => {
  const entry = await scene.write("Releases go out on Tuesdays");
  await scene.mark(entry, "We moved to Thursdays.");
  await page.goto(`/entries/${entry.id}`);
  for (const name of ["Edit", "Archive", "Reviewed"]) {
    await expect(page.getByRole("button", { name })).toBeDisabled();
    await expect(page.getByRole("button", { name })).toHaveAccessibleDescription(/editor role/);
  }
  await page.getByRole("button", { name: "Edit" }).hover();
  await expect(page.getByRole("tooltip")).toContainText("editor role");
  await page.keyboard.press("r");
  await expect(page.getByRole("log")).toContainText("editor role");
  expect(await scene.read(entry)).toMatchObject({ needsReview: true });

  await page.goto(scene.at());
  await expect(page.getByRole("button", { name: "Update now" })).toBeDisabled();
  await page.goto(scene.at("/entries"));
  await page.getByRole("button", { name: "Propose an entry" }).click();
  await page.getByLabel("Title").fill("Releases go out on Thursdays");
  await page.getByRole("textbox", { name: "Body" }).fill("Since the spring.");
  await page.getByRole("button", { name: "Propose entry" }).click();
  await expect(page.getByRole("log")).toContainText("waits in the inbox");
  await page.goto(`/inbox?project=${scene.project.key}`);
  await expect(page.getByRole("button", { name: "Accept" })).toBeDisabled();
  await expect(page.getByRole("button", { name: "Dismiss", exact: true })).toBeEnabled();
});
