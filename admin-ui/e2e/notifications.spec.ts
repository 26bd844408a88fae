// The notification centre, and each person's read state.
import type { Page } from "@playwright/test";
import { expect, expectAccessible, signInAsReader, test } from "./support/test";

/** Returns once the page has subscribed, since only passes that end after that are announced. */
async function listenAt(page: Page, address: string) {
  const subscribed = new Promise((resolve) =>
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => payload.includes("passNotifications") && resolve(true)),
    ),
  );
  await page.goto(address);
  await subscribed;
}

signInAsReader("notified@example.com");

test("notifications arrive live, and stay read for the one who read them", async ({ page, scene, owner }) => {
  const item = page.getByRole("navigation").getByRole("link", { name: /^Notifications/ });
  const unread = page.getByRole("img", { name: "Unread" });
  const ownersCount = () => owner.api("{ unreadNotifications }");
  const ownersAtFirst = await ownersCount();
  await listenAt(page, "/notifications");
  await expect(page.getByRole("button", { name: "Mark all read" })).toBeDisabled();
  for (const number of [1, 2, 3]) {
    await scene.end(await scene.task(`SHOP-${number}`, `Work ${number}`));
    await expect(item).toHaveText(`Notifications${number}`);
  }
  await expect(unread).toHaveCount(3);

  await page.getByRole("link", { name: "After “Work 2”" }).click();
  await expect(page.getByRole("article", { name: "Pass" })).toContainText("SHOP-2");
  await expect(item).toHaveText("Notifications2");
  await page.reload();
  await expect(unread).toHaveCount(2);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Mark all read" }).click();
  await expect(item).toHaveText("Notifications");
  await expect(unread).toHaveCount(0);
  expect(await ownersCount()).toBe(ownersAtFirst + 3);
});

test("a toast counts the pass's proposals, and viewing it marks it as read", async ({ page, scene }) => {
  await listenAt(page, scene.at("/entries"));
  const task = await scene.task("SHOP-4", "Some work");
  await scene.add(task, "REVIEW_FINDING", "No, never retry a payment without an idempotency key.");
  await scene.end(task);
  await expect(page.getByRole("log")).toContainText("finished with 1 proposal");
  await page.getByRole("log").getByRole("link", { name: "View" }).click();
  await expect(page.getByRole("article", { name: "Pass" })).toContainText("SHOP-4");
  await expect(page.getByRole("listitem").first()).toContainText("1 proposal");
  await expect(page.getByRole("img", { name: "Unread" })).toHaveCount(0);
});
