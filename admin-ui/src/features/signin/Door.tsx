// The frame of the screens that come before a sign-in, and the parts of their forms.
import { Button, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import logo from "@/ui/logo.svg";
import { Pending, Problem } from "@/ui/states";
import { type AuthState, type Problems, useAuth } from "./auth";
import classes from "./signin.module.css";

type DoorProps = { title: string; lead?: ReactNode; foot?: ReactNode; children?: ReactNode };

export function Door({ title, lead, foot, children }: DoorProps) {
  useDocumentTitle(`${title} · Hardwon`);
  return (
    <main className={classes.door}>
      <div>
        <header>
          <img src={logo} alt="" width={36} height={36} />
          <Title order={1}>{title}</Title>
          {lead && <Text c="dimmed">{lead}</Text>}
        </header>
        {children && <div className={classes.card}>{children}</div>}
        {foot && <footer>{foot}</footer>}
      </div>
    </main>
  );
}

/** Stands in for a door until the server has said what is behind it. */
export function Waiting({ errors }: { errors: Problems }) {
  if (!errors.length)
    return (
      <main className={classes.door}>
        <Pending />
      </main>
    );
  return (
    <Door title="This could not be loaded">
      <Problem errors={errors} />
      <Button size="sm" onClick={() => location.reload()}>
        Try again
      </Button>
    </Door>
  );
}

type FormProps = { route: string; action: string; hidden?: object; onDone: () => void; children: ReactNode };

/** Posts its named inputs, which password managers can fill without React's knowing. */
export function DoorForm({ route, action, hidden, onDone, children }: FormProps) {
  const request = useAuth(route);
  return (
    <form
      onSubmit={async (event) => {
        event.preventDefault();
        event.stopPropagation();
        if (await request.run({ ...Object.fromEntries(new FormData(event.currentTarget)), ...hidden })) onDone();
      }}
    >
      <Stack gap="sm">
        {children}
        <Problem errors={request.errors} />
        <Button type="submit" variant="filled" size="sm" mt={4} loading={request.busy}>
          {action}
        </Button>
      </Stack>
    </form>
  );
}

export const needed = { required: true, withAsterisk: false };

type PasswordProps = {
  label?: string;
  name?: string /** Makes it a new password. */;
  shortest?: number;
  autoFocus?: boolean;
};

export function Password({ label = "Password", name = "password", shortest, autoFocus }: PasswordProps) {
  return (
    <PasswordInput
      {...needed}
      label={label}
      name={name}
      minLength={shortest}
      description={shortest && `At least ${shortest} characters.`}
      autoComplete={shortest ? "new-password" : "current-password"}
      autoFocus={autoFocus}
      data-autofocus={autoFocus || undefined}
      visibilityToggleButtonProps={{ "aria-label": "Show what is typed" }}
    />
  );
}

/** Tells a password manager whose password it is. */
export const Username = ({ email }: { email?: string | null }) => (
  <input hidden readOnly name="email" autoComplete="username" value={email ?? ""} />
);

type Trip = { next?: string; link?: string; organisation?: string; add?: boolean };

/** Sends the browser to the single sign-on provider. */
export function useProvider() {
  const start = useAuth<{ url: string }>("sso/start");
  async function go(trip: Trip) {
    const answer = await start.run(trip);
    if (answer) location.assign(answer.url);
  }
  return { ...start, go };
}

/** The ways in that the server has: its provider, and the password form that is given. */
export function Ways({ state, trip, children }: { state: AuthState; trip: Trip; children: ReactNode }) {
  const provider = useProvider();
  return (
    <>
      {state.provider && (
        <Button
          size="sm"
          variant={state.passwords ? "default" : "filled"}
          leftSection={<KeyRound />}
          loading={provider.busy}
          onClick={() => provider.go(trip)}
        >
          Continue with {state.provider}
        </Button>
      )}
      <Problem errors={provider.errors} />
      {state.provider && state.passwords && <div className={classes.or}>or</div>}
      {state.passwords && children}
    </>
  );
}
