// The server runs in UTC+8. Times and days are the viewer's, wherever they are.
import { expect, test } from "./support/test";

// At any moment, at least one of the outer two is on another day than UTC, and than the server.
for (const [timezoneId, hours] of [
  ["Pacific/Pago_Pago", -11],
  ["Asia/Shanghai", 8],
  ["Pacific/Kiritimati", 14],
] as const) {
  test.describe(timezoneId, () => {
    test.use({ timezoneId });

    test("a write shows, and is filtered, under the viewer's own day", async ({ page, scene }) => {
      const entry = await scene.write("Written just now");
      const local = (daysLater = 0) =>
        new Date(Date.parse(entry.updatedAt) + (hours + 24 * daysLater) * 3_600_000).toISOString();
      await page.goto(scene.at(`/entries?since=${local().slice(0, 10)}&open=${entry.id}`));
      await expect(page.getByRole("link", { name: "Written just now" })).toBeVisible();
      const [day, clock] = [Number(local().slice(8, 10)), local().slice(11, 16)];
      await expect(page.getByRole("article").locator("time").first()).toHaveText(
        new RegExp(`^${day} \\w+ \\d+, ${clock}$`),
      );
      await page.goto(scene.at(`/entries?since=${local(1).slice(0, 10)}`));
      await expect(page.getByText("No matches")).toBeVisible();
    });
  });
}

test.describe("in UTC+8", () => {
  test.use({ timezoneId: "Asia/Shanghai" });

  test("a write at 23:30 UTC belongs to the next day", async ({ page, scene }) => {
    const entry = await scene.write("Written late");
    // The server's clock can't be set, so its answers are moved to that moment, in its own form.
    await page.route("/graphql", async (route) => {
      const response = await route.fetch();
      const late = `2031-03-09T23:30:00${entry.updatedAt.slice(-6)}`;
      await route.fulfill({ response, body: (await response.text()).replaceAll(entry.updatedAt, late) });
    });
    await page.goto(`/entries/${entry.id}`);
    await expect(page.getByRole("article").locator("time").first()).toHaveText("10 Mar 2031, 07:30");
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });
});
