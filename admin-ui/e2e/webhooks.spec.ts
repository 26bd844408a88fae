// Connecting a forge, and telling a receiver about passes.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "./support/server";
import { test as base, expect, expectAccessible } from "./support/test";

const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = new Server({ HARDWON_ALLOWED_ADDRESSES: "127.0.0.1" });
      await use(await server.start());
      await server.remove();
    },
    { scope: "worker" },
  ],
});

test("an owner connects GitHub by the steps on screen, and sees each delivery", async ({ page, project }) => {
  await page.goto("/settings/pull-requests");
  await page.getByLabel("Project to connect").selectOption(project.key);
  await page.getByRole("button", { name: "Connect GitHub" }).click();
  const shown = page.getByRole("region", { name: "Set up GitHub" }).locator("pre");
  await expect(shown).toHaveCount(2);
  const [url = "", secret = ""] = await shown.allTextContents();
  const deliver = (event: string, payload: object, key = secret) => {
    const body = JSON.stringify(payload);
    const signature = `sha256=${createHmac("sha256", key).update(body).digest("hex")}`;
    return fetch(url, { method: "POST", body, headers: { "x-github-event": event, "x-hub-signature-256": signature } });
  };

  await deliver("ping", {}, "wrong");
  await expect(page.getByText("A delivery had the wrong secret")).toBeVisible();
  await deliver("ping", {});
  await deliver("pull_request", {
    action: "opened",
    repository: { id: 1, full_name: "acme/shop" },
    pull_request: { number: 7, title: "Retry payments", state: "open", updated_at: "2030-01-31T09:00:00Z" },
  });
  const log = page.getByRole("region", { name: "Recent deliveries" });
  await expect(log).toContainText("the address and the secret are right");
  await expect(log.getByRole("link", { name: "acme/shop#7" })).toBeVisible();
  await expect(page.getByText("A delivery had the wrong secret")).toBeHidden();
  await page.getByLabel("More user names").fill("@Ada, grace");
  await page.getByRole("button", { name: "Save names" }).click();
  await expect(page.getByRole("button", { name: "Save names" })).toHaveAttribute("aria-disabled", "true");
  await expectAccessible(page);

  await page.reload();
  await expect(page.getByLabel("More user names")).toHaveValue("ada, grace");
  await expect(shown).toHaveText([url]);
  await page.getByRole("button", { name: "Disconnect" }).click();
  await page.getByRole("button", { name: "Remove webhook" }).click();
  await expect(page.getByText("Not connected")).toBeVisible();
});

test("an owner adds a webhook, sees its test fail, and sends it again", async ({ page }) => {
  let status = 503;
  const receiver = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  try {
    await page.goto("/settings/webhooks");
    await page.getByRole("button", { name: "New webhook" }).click();
    await page.getByLabel("Name").fill("Dashboard");
    await page.getByLabel("URL").fill("dashboard");
    await page.getByRole("button", { name: "Add webhook" }).click();
    await expect(page.getByRole("alert")).toContainText("whole URL");
    await page.getByLabel("URL").fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hooks`);
    await page.getByRole("button", { name: "Add webhook" }).click();
    await expect(page.getByRole("dialog", { name: "The signing secret" })).toContainText("whsec_");
    await page.getByRole("button", { name: "Done" }).click();

    const webhook = page.getByRole("region", { name: "Dashboard" });
    await webhook.getByRole("button", { name: "Send a test" }).click();
    await webhook.getByText("The receiver answered 503.").click();
    status = 204;
    await webhook.getByRole("button", { name: "Send again" }).click();
    await expect(webhook.getByText("Delivered")).toBeVisible();
    await expectAccessible(page);

    await webhook.getByRole("button", { name: "More actions for Dashboard" }).click();
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await page.getByRole("button", { name: "Remove webhook" }).click();
    await expect(page.getByText("No webhooks yet")).toBeVisible();
  } finally {
    receiver.close();
  }
});
