// Gets people in as they really do: by a link, a password and a cookie.
import { type Page, request } from "@playwright/test";
import type { Api } from "./api";

export const PASSWORD = ["a long", "enough phrase"].join(" ");

const LINK = "url person { id hasJoined } userErrors { message }";

export const invite = (owner: Api, email: string, role = "EDITOR") =>
  owner(`mutation($email: String!, $role: Role!) { memberInvite(email: $email, role: $role) { ${LINK} } }`, {
    email,
    role,
  });

/** Gives a member the password, and returns a browser's state after that. */
export async function signedInState(owner: Api, id: string) {
  const { url, person } = await owner(`mutation($id: ID!) { memberLink(id: $id) { ${LINK} } }`, { id });
  const { origin, hash } = new URL(url);
  const client = await request.newContext({ storageState: { cookies: [], origins: [] } });
  const data = { link: hash.slice(1), password: PASSWORD };
  await client.post(`${origin}/auth/${person.hasJoined ? "reset" : "join"}`, { data, failOnStatusCode: true });
  const state = await client.storageState();
  await client.dispose();
  return state;
}

export async function signIn(page: Page, email: string, password = PASSWORD) {
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
}

export async function fromAccountMenu(page: Page, name: string, item: string) {
  await page.getByRole("navigation", { name: "Main" }).getByRole("button", { name }).click();
  await page.getByRole("menuitem", { name: item }).click();
}
