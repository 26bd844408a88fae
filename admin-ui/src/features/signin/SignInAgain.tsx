// Signs the same person in again, over a screen that keeps what they typed.
import { Button, Modal, Stack, Text } from "@mantine/core";
import { refresh } from "@/graphql/client";
import { useSession } from "@/shell/session";
import { Problem } from "@/ui/states";
import { useAuthState } from "./auth";
import { DoorForm, Password, Username } from "./Door";

export default function SignInAgain({ onClose }: { onClose: () => void }) {
  const { person, organisation } = useSession().viewer;
  const { data: state, errors } = useAuthState();
  return (
    <Modal opened title="Sign in again" size="sm" onClose={onClose}>
      <Stack gap="sm">
        <Text c="dimmed">
          As {person?.email}, in {organisation.name}.
        </Text>
        <Problem errors={errors} />
        {state?.passwords && (
          <DoorForm route="sign-in" action="Sign in" hidden={{ organisation: organisation.key }} onDone={refresh}>
            <Username email={person?.email} />
            <Password autoFocus />
          </DoorForm>
        )}
        {state?.provider && (
          <Button component="a" size="sm" href={`/sign-in?organisation=${organisation.key}`} target="_blank">
            Use {state.provider} in a new tab
          </Button>
        )}
      </Stack>
    </Modal>
  );
}
