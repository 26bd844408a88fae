// The account menu's items that change who is signed in.
import { Menu } from "@mantine/core";
import { Building2, Check, LogOut } from "lucide-react";
import { auth, enter, useAuthState } from "@/features/signin/auth";
import { toast } from "@/ui/toast";
import { useSession } from "./session";

async function leave(route: string, form: object, to: string) {
  const [error] = (await auth(route, form)).errors;
  if (error) return toast(error.message);
  // Unsaved drafts are not for whoever signs in next.
  if (route === "sign-out") sessionStorage.clear();
  enter(to);
}

export function Organisations() {
  const current = useSession().viewer.organisation.key;
  const organisations = useAuthState().data?.account?.organisations ?? [];
  if (organisations.length < 2) return null;
  return (
    <>
      <Menu.Label>Organisation</Menu.Label>
      {organisations.map(({ key, name }) => (
        <Menu.Item
          key={key}
          leftSection={<Building2 />}
          rightSection={key === current && <Check />}
          onClick={() => key !== current && leave("switch", { organisation: key }, "/")}
        >
          {name}
        </Menu.Item>
      ))}
      <Menu.Divider />
    </>
  );
}

export const SignOut = () => (
  <Menu.Item leftSection={<LogOut />} onClick={() => leave("sign-out", {}, "/sign-in")}>
    Sign out
  </Menu.Item>
);
