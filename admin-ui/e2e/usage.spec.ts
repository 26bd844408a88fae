// Usage, from passes that ask a model.
import { CORRECTION, LESSON, test } from "./support/learning";
import { expect, expectAccessible } from "./support/test";

// At any moment, at least one of the two is on another day than UTC.
for (const timezoneId of ["Pacific/Pago_Pago", "Pacific/Kiritimati"])
  test.describe(timezoneId, () => {
    test.use({ timezoneId });

    test("a pass's tokens count on the viewer's day, and towards the cap", async ({ page, scene, model }) => {
      await page.goto(`/usage?project=${scene.project.key}`);
      await expect(page.getByText("No passes in these days")).toBeVisible();
      model.answers.push({ lessons: [LESSON] });
      const task = await scene.task("SHOP-3", "Fix the flaky payment tests");
      await scene.add(task, "COMMENT", CORRECTION);
      await scene.end(task);
      const { finishedAt, cost } = await scene.owner(
        "query($id: ID!) { pass(id: $id) { finishedAt cost { inputTokens outputTokens } } }",
        { id: await scene.settled() },
      );
      expect(cost.inputTokens).toBeGreaterThan(0);
      const day = new Date(finishedAt).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: timezoneId });
      const figures = [cost.inputTokens.toLocaleString("en-GB"), cost.outputTokens.toLocaleString("en-GB"), "Unknown"];
      const cells = page.getByRole("row").nth(1).getByRole("cell");
      await expect(cells).toHaveText([day, "1", ...figures]);
      await expect(page.getByRole("region", { name: "Totals" })).toContainText("leaves out 1 pass");
      await expect(page.getByRole("img", { name: "Tokens by day" })).toBeVisible();
      const { used } = await scene.owner("{ tokenBudget { used } }");
      await expect(page.getByRole("region", { name: "Monthly cap" })).toContainText(
        `${used.toLocaleString("en-GB")} of`,
      );
      await expectAccessible(page);

      await page.getByRole("radiogroup", { name: "Measure" }).getByText("Price").click();
      await page.getByRole("radiogroup", { name: "Break down by" }).getByText("Pass").click();
      await page.reload();
      await expect(page.getByText("No price is known for these passes.")).toBeVisible();
      await expect(cells).toHaveText([new RegExp(day), scene.project.key, "knowledge", /scripted/, ...figures]);
    });
  });
