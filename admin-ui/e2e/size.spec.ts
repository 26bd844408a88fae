// What a browser with an empty cache must download before it shows a screen.
import { expect, test } from "./support/test";

for (const screen of ["", "/entries"])
  test(`the first load of /p/KEY${screen} is at most 300 kB, with its font`, async ({ page, scene }) => {
    await scene.write("On the first screen");
    await page.goto(scene.at(screen));
    await expect(page.getByRole("link", { name: "On the first screen" })).toBeVisible();
    const bytes = await page.evaluate(async () => {
      await document.fonts.ready;
      const loaded = performance.getEntries().filter((each) => each instanceof PerformanceResourceTiming);
      return loaded.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
    });
    console.log(`${Math.round(bytes / 1000)} kB`);
    expect(bytes).toBeLessThanOrEqual(300_000);
  });
