// What the agent sees.
import { expect, test } from "./support/test";

test("the briefing warns when upfront entries overflow, and recall can be tried", async ({ page, scene }) => {
  await scene.write("The long handbook", { upfront: true, body: "Read this carefully. ".repeat(200) });
  await scene.write("Migrations need a review", { type: "RULE", triggers: { paths: ["migrations/**"] } });
  await page.goto(scene.at("/briefing"));
  await expect(page.locator("pre")).toContainText("Read this carefully.");
  await page.getByRole("button", { name: /^For / }).click();
  await page.getByRole("menuitem", { name: "Other MCP clients" }).click();
  await expect(page.getByText("1 upfront entry does not fit")).toBeVisible();

  const recall = page.getByRole("region", { name: "At the moment of need" });
  await recall.getByText("Path", { exact: true }).click();
  await page.getByLabel("Path to try").fill("migrations/0042_orders.py");
  await expect(recall.getByRole("link")).toHaveText(["Migrations need a review"]);
  await page.getByLabel("Path to try").fill("README.md");
  await expect(recall).toContainText("Nothing clearly matches");
});
