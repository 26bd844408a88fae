// What shows when the server refuses the sign-in.
import { Button } from "@mantine/core";
import { LogIn } from "lucide-react";
import { refresh } from "@/graphql/client";
import { Callout, Empty } from "@/ui/states";

/** In place of the whole admin, for someone who arrives signed out. */
export function SignedOut() {
  return <Empty icon={LogIn} title="You are signed out" />;
}

/** Above a screen that stays as it is, so that nothing typed is lost. */
export function SignInExpired() {
  return (
    <Callout tone="warn" title="Your sign-in has expired" action={<Button onClick={refresh}>Go on</Button>}>
      Sign in again in another tab. What you have typed here is kept.
    </Callout>
  );
}
