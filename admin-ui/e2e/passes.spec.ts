// Passes, live on the project's page.
import type { WebSocketRoute } from "@playwright/test";
import { expect, test } from "./support/test";

test("Update now runs one pass, and exactly one notification arrives live", async ({ page, scene }) => {
  const frames: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(String(payload))));
  await page.goto(scene.at());
  await page.getByRole("button", { name: "Update now" }).click();
  await expect(page.getByRole("log").getByText(/^A pass in/)).toHaveText([
    `A pass in ${scene.project.key} finished with no changes.`,
  ]);
  await expect(page.getByRole("article", { name: "Pass" })).toContainText("Succeeded");

  // Notifications come in order, so once the next one is here, a repeat of the first would be too.
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByRole("log")).toContainText("is ready");
  expect(frames.filter((frame) => frame.includes("passNotifications"))).toHaveLength(2);
  await expect(page.getByRole("article", { name: "Pass" })).toContainText("A preview changes nothing");
});

test("a lost connection says so, keeps the screen, and misses no notification", async ({ page, scene }) => {
  let online = true;
  const sockets: WebSocketRoute[] = [];
  await page.routeWebSocket("/graphql", (socket) => {
    if (online) sockets.push(socket, socket.connectToServer());
    else socket.close({ code: 4000 });
  });
  await scene.write("Still on screen");
  await page.goto(scene.at());
  await page.getByRole("button", { name: "Update now" }).click();
  const notices = page.getByRole("log").getByText(/^A pass in/);
  await expect(notices).toHaveCount(1);
  await page.getByRole("log").getByRole("button", { name: "Close" }).click();

  online = false;
  await page.route("/graphql", (route) => (online ? route.fallback() : route.abort()));
  for (const socket of sockets) await socket.close({ code: 4000 });
  await expect(page.getByText("The connection to the server is lost")).toBeVisible();
  await page.getByRole("button", { name: "Update now" }).click();
  await expect(page.getByRole("alert")).toHaveText("The server can't be reached.");
  await expect(page.getByRole("link", { name: "Still on screen" })).toBeVisible();
  await scene.end(await scene.task("SHOP-1", "Ended while away"));
  await scene.settled();

  online = true;
  await expect(page.getByRole("article", { name: "Pass" })).toContainText("Ended while away");
  await expect(notices).toHaveCount(1);
  await expect(page.getByText("The connection to the server is lost")).toBeHidden();
});

test("transcripts become a finished task, and a file that is none is named", async ({ page, scene }) => {
  const turns = [
    { role: "user", content: "Add a retry to the payment call." },
    { role: "assistant", content: "I added five retries." },
    { role: "user", content: "No, never retry a payment without an idempotency key, because it charges twice." },
  ];
  await page.goto(scene.at());
  await page.getByLabel("Transcripts").setInputFiles([
    { name: "session.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(turns)) },
    { name: "empty.jsonl", mimeType: "text/plain", buffer: Buffer.alloc(0) },
  ]);
  await expect(page.getByRole("alert")).toContainText("empty.jsonl");
  const card = page.getByRole("article", { name: "Pass" });
  await expect(card).toContainText("Succeeded");
  await card.getByRole("link", { name: /^learn-/ }).click();
  await page.getByRole("region", { name: "Material" }).getByText("Transcript").click();
  await expect(page.getByText(/never retry a payment/).last()).toBeVisible();
});
