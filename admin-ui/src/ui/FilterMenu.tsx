// One filter of a list: a quiet button that shows its choice.
import { Button, Menu } from "@mantine/core";
import { Check, ChevronDown } from "lucide-react";

type Props<V extends string> = {
  label: string;
  value: V | undefined;
  /** Each value with its label. */
  options: Partial<Record<V, string>>;
  /** What no choice means. */
  any?: string;
  onOpen?: () => void;
  onChange: (value: V | undefined) => void;
};

export function FilterMenu<V extends string>({ label, value, options, any = "Any", onOpen, onChange }: Props<V>) {
  const choices = [[undefined, any], ...Object.entries(options)] as [V | undefined, string][];
  return (
    <Menu onOpen={onOpen}>
      <Menu.Target>
        <Button variant={value ? "light" : "subtle"} color={value ? "blue" : "gray"} rightSection={<ChevronDown />}>
          {value ? `${label}: ${options[value] ?? value}` : label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown miw={160} mah={360} style={{ overflowY: "auto" }}>
        {choices.map(([choice, text]) => (
          <Menu.Item key={choice ?? ""} rightSection={choice === value && <Check />} onClick={() => onChange(choice)}>
            {text}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
