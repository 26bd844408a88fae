// The sections of Settings, in order. Each has a file in routes/_app/settings/.
import type { Destination } from "@/shell/navigation";

export const sections: Destination[] = [
  { label: "General", to: "/settings/general" },
  { label: "Members", to: "/settings/members" },
  { label: "Projects", to: "/settings/projects" },
  { label: "Spaces", to: "/settings/spaces" },
  { label: "Models", to: "/settings/model" },
  { label: "Data", to: "/settings/data" },
  { label: "Tokens", to: "/settings/tokens" },
  { label: "Connect an agent", to: "/settings/connect" },
  { label: "Pull requests", to: "/settings/pull-requests" },
  { label: "Webhooks", to: "/settings/webhooks" },
  { label: "Profile", to: "/settings/profile" },
];
