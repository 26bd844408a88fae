// The notification centre, and each person's read state.
import { connect } from "./support/api";
import { expect, expectAccessible, test } from "./support/test";

test.use({
  person: async ({ server, owner }, use) => {
    const email = "notified@example.com";
    await owner.api("mutation($email: String!) { memberAdd(email: $email, role: READER) { userErrors { message } } }", {
      email,
    });
    const { token } = JSON.parse(await server.cli("org", "token", "acme", email, "--json"));
    await use({ token, api: connect(server.url, token) });
  },
});

test("notifications arrive live, and stay read for the one who read them", async ({ page, scene, owner }) => {
  const item = page.getByRole("navigation").getByRole("link", { name: /^Notifications/ });
  const unread = page.getByRole("img", { name: "Unread" });
  const ownersCount = () => owner.api("{ unreadNotifications }");
  const ownersAtFirst = await ownersCount();
  await page.goto("/notifications");
  await expect(page.getByRole("button", { name: "Mark all read" })).toBeDisabled();
  await page.waitForLoadState("networkidle");
  for (const number of [1, 2, 3]) {
    await scene.end(await scene.task(`SHOP-${number}`, "Some work"));
    await expect(item).toHaveText(`Notifications${number}`);
  }
  await expect(unread).toHaveCount(3);

  await page.getByRole("link", { name: "After SHOP-2: Some work" }).last().click();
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
