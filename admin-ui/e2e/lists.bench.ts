// Times the entry list, for scripts/benchmark. Work is the page's main thread's CPU time, which other programs don't disturb.
import { expect, test } from "./support/test";

const STEPS = 200;

for (const size of [100, 10_000])
  test(`${size} entries`, async ({ page, scene }) => {
    test.setTimeout(600_000);
    await scene.fill(size);
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    const worked = async () =>
      1000 *
      ((await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration")?.value ?? 0);
    async function measure(name: string, steps: number, work: () => Promise<unknown>) {
      const [cpu, wall] = [await worked(), performance.now()];
      await work();
      const figures = { "in all": performance.now() - wall, work: (await worked()) - cpu };
      for (const [kind, total] of Object.entries(figures))
        console.log("figure", JSON.stringify([`${name}: ${kind}`, size, total / steps]));
    }

    const list = page.getByRole("list", { name: "Entries" });
    await measure("Open the list, with an empty cache", 1, async () => {
      await page.goto(scene.at("/entries"));
      await expect(list).toBeVisible();
    });
    await measure("Search, until the hit is first", 1, async () => {
      await page.getByLabel("Search entries").fill("Finding 37");
      await list.evaluate(async (rows) => {
        const list = () => document.querySelector(`[aria-label="${rows.ariaLabel}"]`);
        while (!list()?.firstElementChild?.textContent?.includes("Finding 37"))
          await new Promise(requestAnimationFrame);
      });
    });
    await page.goto(scene.at("/entries"));
    await expect(list).toBeVisible();
    await measure("Load every page", 1, () =>
      list.evaluate(async (rows, size) => {
        while (rows.clientHeight < size * 40) {
          rows.parentElement?.scrollTo(0, rows.clientHeight);
          await new Promise(requestAnimationFrame);
        }
      }, size),
    );
    await measure("A frame of scrolling at 2,400 px/s", STEPS, () =>
      list.evaluate(async (rows, steps) => {
        for (let step = 0; step < steps; step++) {
          rows.parentElement?.scrollBy(0, Math.floor(step / 50) % 2 ? 40 : -40);
          await new Promise(requestAnimationFrame);
        }
      }, STEPS),
    );
    await measure("The J key", 50, async () => {
      for (let step = 0; step < 50; step++) await page.keyboard.press("j");
    });
    await measure("Archive one, until it has left the list", 1, async () => {
      await page.keyboard.type("xd");
      await page.getByLabel("Reason").fill("Measured");
      await page.keyboard.press("Enter");
      await expect(page.locator("header").getByText((size - 1).toLocaleString("en-GB"))).toBeVisible({
        timeout: 120_000,
      });
    });
  });
