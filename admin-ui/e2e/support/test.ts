// The fixtures: one server and organisation for the run, a new project for each test, and a page signed in as the owner.
import { randomUUID } from "node:crypto";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { type Api, connect } from "./api";
import { Scene } from "./scene";
import { Server } from "./server";
import { invite, signedInState } from "./signin";

export { expect };

export type Person = { token: string; api: Api };
export type Project = { id: string; key: string };

const sessions = new Map<string, Awaited<ReturnType<typeof signedInState>>>();

export const test = base.extend<{ project: Project; person: Person; scene: Scene }, { server: Server; owner: Person }>({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = new Server();
      await use(await server.start());
      await server.remove();
    },
    { scope: "worker" },
  ],
  owner: [
    async ({ server }, use) => {
      const { token } = JSON.parse(await server.cli("org", "create", "acme", "--owner", "owner@example.com", "--json"));
      await use({ token, api: connect(server.url, token) });
    },
    { scope: "worker" },
  ],
  project: async ({ owner }, use) => {
    const key = `shop-${randomUUID().slice(0, 8)}`;
    const { project } = await owner.api(
      "mutation($key: String!) { projectCreate(input: {key: $key, name: $key}) { project { id key } userErrors { message } } }",
      { key },
    );
    await use(project);
  },
  scene: ({ server, owner, project }, use) => use(new Scene(server.url, owner.api, project)),
  baseURL: ({ server }, use) => use(server.url),
  /** Who the page is signed in as. */
  person: ({ owner }, use) => use(owner),
  storageState: async ({ owner, person }, use) => {
    const { id } = (await person.api("{ viewer { person { id } } }")).person;
    const state = sessions.get(id) ?? (await signedInState(owner.api, id));
    sessions.set(id, state);
    await use(state);
  },
  page: async ({ page, server }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    await page.route(
      (url) => url.hostname !== new URL(server.url).hostname,
      (route) => {
        faults.push(`Asked another host for ${route.request().url()}`);
        return route.abort();
      },
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** For all of a file's tests, in place of the owner. */
export const signInAsReader = (email: string) =>
  test.use({
    person: async ({ server, owner }, use) => {
      const { nodes } = await owner.api("{ members { nodes { email } } }");
      if (!nodes.some((member: { email: string }) => member.email === email)) await invite(owner.api, email, "READER");
      const { token } = JSON.parse(await server.cli("org", "token", "acme", email, "--json"));
      await use({ token, api: connect(server.url, token) });
    },
  });

/** Fails on any serious or critical axe finding in what is on screen now. */
export async function expectAccessible(page: Page) {
  // A colour in the middle of a transition has no meaningful contrast.
  await page.evaluate(() => {
    for (const each of document.getAnimations()) if (each.effect?.getTiming().iterations === 1) each.finish();
  });
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)))
    .toEqual([]);
}
