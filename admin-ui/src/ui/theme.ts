// The components' defaults. Colours and sizes are in theme.css.
import { createTheme } from "@mantine/core";

const defaults = (defaultProps: object) => ({ defaultProps });
const quick = { duration: 100 };
// The page itself never scrolls, and locking it would need an inline style element.
const overlay = defaults({
  lockScroll: false,
  transitionProps: quick,
  overlayProps: { backgroundOpacity: 0.4 },
  closeButtonProps: { "aria-label": "Close" },
});

export const theme = createTheme({
  cursorType: "pointer",
  respectReducedMotion: true,
  activeClassName: "",
  components: {
    ActionIcon: defaults({ variant: "subtle", color: "gray" }),
    Badge: defaults({ variant: "light", color: "gray" }),
    Button: defaults({ variant: "default", size: "xs" }),
    Checkbox: defaults({ size: "xs", radius: "sm" }),
    Drawer: overlay,
    Menu: defaults({ shadow: "md", position: "bottom-start", offset: 4, withInitialFocusPlaceholder: false }),
    Modal: defaults({ ...overlay.defaultProps, yOffset: "10dvh" }),
    Popover: defaults({ shadow: "md", transitionProps: quick }),
    SegmentedControl: defaults({ size: "xs", withItemsBorders: false }),
    Tooltip: defaults({
      openDelay: 300,
      multiline: true,
      maw: 300,
      events: { hover: true, focus: true, touch: true },
    }),
  },
});
