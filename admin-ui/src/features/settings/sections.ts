// The sections of Settings, in order. Each has a file in routes/_app/settings/.
import type { Destination } from "@/shell/navigation";

export const sections: Destination[] = [];
