// Changes part of a screen's state in its URL, without a step in the history.
import { useNavigate } from "@tanstack/react-router";

export function useChangeSearch<Search extends object>() {
  const navigate = useNavigate();
  return (changes: Search) => navigate({ to: ".", search: (old) => ({ ...old, ...changes }), replace: true });
}
