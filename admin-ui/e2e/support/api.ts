// Calls the API with a token, to set a scene or to check one.

// biome-ignore lint/suspicious/noExplicitAny: each test knows the shape that it asked for
export type Json = any;
export type Api = (query: string, variables?: object) => Promise<Json>;

/** The returned function gives the first root field's value, and throws on any error or userError. */
export const connect =
  (url: string, token: string): Api =>
  async (query, variables) => {
    const response = await fetch(`${url}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = await response.json();
    const value: Json = data && Object.values(data)[0];
    if (errors || value?.userErrors?.length) throw new Error(JSON.stringify(errors ?? value.userErrors));
    return value;
  };
