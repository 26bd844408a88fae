// Chooses where an entry goes.
import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import type { ScopeInput } from "@/graphql/generated";
import { useSession, useSpaces } from "@/shell/session";

type Props = Pick<NativeSelectProps, "label" | "aria-label" | "disabled"> & {
  value?: ScopeInput;
  onChange: (scope: ScopeInput | undefined) => void;
  /** What the choice of a scope that the viewer can't edit leads to. Without it, those can't be chosen. */
  otherwise?: string;
};

export function useScopes() {
  const { viewer, projects } = useSession();
  const spaces = useSpaces();
  const viewerCanEdit = viewer.canEditOrganisation;
  return [
    ...projects.map((each) => ({ ...each, kind: "PROJECT" as const, name: `Project ${each.name}` })),
    ...spaces.map((each) => ({ ...each, kind: "SPACE" as const, name: `Space ${each.name}`, viewerCanEdit })),
    { id: viewer.organisation.id, kind: "ORGANISATION" as const, name: "The whole organisation", viewerCanEdit },
  ];
}

export function ScopeSelect({ value, onChange, otherwise, ...rest }: Props) {
  const scopes = useScopes();
  return (
    <NativeSelect
      {...rest}
      value={value?.id ?? ""}
      onChange={({ target }) => {
        const scope = scopes.find(({ id }) => id === target.value);
        onChange(scope && { kind: scope.kind, id: scope.id });
      }}
    >
      {!value && <option value="">Choose…</option>}
      {scopes.map(({ id, name, viewerCanEdit }) => (
        <option key={id} value={id} disabled={!viewerCanEdit && !otherwise}>
          {viewerCanEdit ? name : `${name} (${otherwise ?? "needs an editor"})`}
        </option>
      ))}
    </NativeSelect>
  );
}
