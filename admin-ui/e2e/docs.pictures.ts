// Takes the pictures in docs/images, of the demo.
import { expect, test } from "@playwright/test";
import { Server } from "./support/server";

test.use({ viewport: { width: 1280, height: 760 }, deviceScaleFactor: 1.5 });

test("the inbox and an entry", async ({ page }) => {
  const server = await new Server().start("--demo");
  const take = (name: string) => page.screenshot({ path: `../docs/images/${name}.png`, animations: "disabled" });
  try {
    await page.goto(server.output.match(/\S+\/demo#\S+/)?.[0] ?? "");
    await expect(page.getByRole("article", { name: "Pass" })).toContainText("Succeeded");
    await page.keyboard.type("gi");
    await expect(page.getByRole("article").getByText("Scope")).toBeVisible();
    await take("inbox");

    await page.emulateMedia({ colorScheme: "dark" });
    await page.keyboard.type("ge");
    await page.getByRole("link", { name: "Payment webhooks arrive out of order" }).click();
    await expect(page.getByRole("heading", { name: "History" })).toBeVisible();
    await take("entries");
  } finally {
    await server.remove();
  }
});
