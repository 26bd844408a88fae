// Keeps asking, for what changes without an event, such as a pass in progress.
import { useInterval } from "@mantine/hooks";

export function usePoll(ask: () => void, seconds: number) {
  useInterval(() => document.hidden || ask(), seconds * 1000, { autoInvoke: true });
}
