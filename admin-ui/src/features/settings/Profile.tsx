// The viewer's own name, and their ways to sign in.
import { Badge, Button, Modal } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { type AuthState, useAuthState } from "@/features/signin/auth";
import { DoorForm, Password, Username, useProvider } from "@/features/signin/Door";
import { ProviderProblem } from "@/features/signin/SignIn";
import { UpdateProfileDocument } from "@/graphql/generated";
import { useAction } from "@/graphql/useAction";
import { useSession } from "@/shell/session";
import { Action } from "@/ui/Action";
import { Rows } from "@/ui/Facts";
import { Section } from "@/ui/Page";
import { Problem } from "@/ui/states";
import { toast } from "@/ui/toast";
import { SavedField } from "./fields";
import { Named, Setting } from "./parts";

export function Profile() {
  const { person } = useSession().viewer;
  const rename = useAction(UpdateProfileDocument);
  const { data: state, errors } = useAuthState();
  return (
    <>
      <Section title="Profile" description={person?.email}>
        <SavedField
          label="Your name"
          description="It is shown on what you write."
          value={person?.name ?? ""}
          action="Save name"
          state={rename}
          onSave={(name) => rename.run({ name })}
        />
      </Section>
      <Problem errors={errors} />
      {state?.account && <SigningIn state={state} account={state.account} />}
    </>
  );
}

function SigningIn({ state, account }: { state: AuthState; account: NonNullable<AuthState["account"]> }) {
  const { person } = useSession().viewer;
  const { failed } = useSearch({ from: "/_app/settings/profile" });
  const provider = useProvider();
  const [isChanging, setChanging] = useState(false);
  function changed() {
    setChanging(false);
    toast("Changed your password.");
  }
  return (
    <Section title="Signing in">
      <Rows>
        {state.passwords && (
          <Setting>
            <Named name="Password">
              {account.hasPassword ? "Changing it signs you out everywhere else." : "You sign in without one."}
            </Named>
            <Action
              unavailable={account.hasPassword ? null : "To get a password, ask an owner for a reset link."}
              onClick={() => setChanging(true)}
            >
              Change password
            </Action>
          </Setting>
        )}
        {state.provider && (
          <Setting>
            <Named name="Single sign-on" badges={account.hasProvider && <Badge color="green">On</Badge>}>
              {account.hasProvider ? "You can" : "Turn it on to"} sign in with {state.provider}.
            </Named>
            {!account.hasProvider && (
              <Button loading={provider.busy} onClick={() => provider.go({ add: true, next: "/settings/profile" })}>
                Turn on
              </Button>
            )}
          </Setting>
        )}
      </Rows>
      <Problem errors={provider.errors} />
      {failed && <ProviderProblem />}
      {isChanging && (
        <Modal opened title="Change your password" size="sm" onClose={() => setChanging(false)}>
          <DoorForm route="password" action="Set the password" onDone={changed}>
            <Username email={person?.email} />
            <Password label="Current password" name="current" autoFocus />
            <Password label="New password" shortest={state.shortestPassword} />
          </DoorForm>
        </Modal>
      )}
    </Section>
  );
}
