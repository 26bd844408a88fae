// Numbers, durations and the API's enums as people read them.

/** "REVIEW_FINDING" becomes "Review finding". */
export const label = (value: string) => value.charAt(0) + value.slice(1).toLowerCase().replaceAll("_", " ");

export const plural = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

export function duration(seconds: number) {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export const dollars = (amount: number) =>
  amount.toLocaleString(undefined, { style: "currency", currency: "USD", maximumFractionDigits: amount < 1 ? 4 : 2 });

/** What a pass has to show: "2 changes and 1 proposal", or "no changes". */
export function harvest({ changes, proposalCount }: { changes: readonly unknown[]; proposalCount: number }) {
  const parts = [
    changes.length && plural(changes.length, "change"),
    proposalCount && plural(proposalCount, "proposal"),
  ];
  return parts.filter(Boolean).join(" and ") || "no changes";
}
