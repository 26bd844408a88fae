// Where the focus is, for someone who works by keyboard.
import { expect, test } from "./support/test";

test("the navigation can be skipped, and the palette gives the focus back", async ({ page, scene }) => {
  await page.goto(scene.at("/entries"));
  await expect(page.getByText("No entries yet")).toBeVisible();
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  const first = page.getByRole("button", { name: "New entry" });
  await expect(first).toBeFocused();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").press("Escape");
  await expect(first).toBeFocused();
});

test("Enter opens the row that J moved to, whatever was clicked before", async ({ page, scene }) => {
  await scene.write("The only one");
  await page.goto(scene.at("/tasks"));
  await page.getByRole("link", { name: "Entries", exact: true }).click();
  await expect(page.getByRole("link", { name: "The only one" })).toBeVisible();
  await page.keyboard.type("j\n");
  await expect(page.getByRole("heading", { name: "The only one" })).toBeVisible();
});
