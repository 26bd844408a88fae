// Passes, live on the project's page.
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
