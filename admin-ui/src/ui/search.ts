// Reads a screen's state from its URL, which anyone may have edited.

export const text = (value: unknown) =>
  (typeof value === "string" && value) || typeof value === "number" ? String(value) : undefined;

export const oneOf = <V extends string>(value: unknown, values: readonly V[]) => values.find((one) => one === value);

export const day = (value: unknown) =>
  typeof value === "string" && /^\d{4}-\d\d-\d\d$/.test(value) && !Number.isNaN(Date.parse(value)) ? value : undefined;
