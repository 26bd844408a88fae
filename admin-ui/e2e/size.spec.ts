// What a browser with an empty cache must download before it shows a screen.
import { expect, test } from "./support/test";

for (const screen of ["the project's page", "the entry list", "an entry"] as const)
  test(`the first load of ${screen} is at most 300 kB, with its font`, async ({ page, scene }) => {
    const { id, title } = await scene.write("On the first screen");
    const addresses = {
      "the project's page": scene.at(),
      "the entry list": scene.at("/entries"),
      "an entry": `/entries/${id}`,
    };
    await page.goto(addresses[screen]);
    await expect(page.getByText(title, { exact: true })).toBeVisible();
    const bytes = await page.evaluate(async () => {
      await document.fonts.ready;
      const loaded = performance.getEntries().filter((each) => each instanceof PerformanceResourceTiming);
      return loaded.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0);
    });
    console.log(`${Math.round(bytes / 1000)} kB`);
    expect(bytes).toBeLessThanOrEqual(300_000);
  });
