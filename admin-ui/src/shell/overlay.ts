// Which of the shell's overlays is open.
import { createStore } from "@/ui/store";

export const overlay = createStore<"palette" | "shortcuts" | "navigation" | null>(null);
export const closeOverlay = () => overlay.set(null);
