// Builds the admin into the Python package, and proxies to a running server while developing.
import { basename } from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

const server = { target: process.env.HARDWON_URL ?? "http://127.0.0.1:8000", ws: true };

/** Gives each Mantine component its own stylesheet, so that only those in use are loaded: all of them weigh 44 kB. */
const mantineStyles: Plugin = {
  name: "mantine-styles",
  transform: {
    filter: { id: /@mantine\/core\/esm\/.*\.module\.css\.mjs$/ },
    handler: (code, id) => `import "@mantine/core/styles/${basename(id, ".module.css.mjs")}.layer.css";${code}`,
  },
};

/** Dialogs import ScrollArea only to compare a prop with it, and the content security policy rules it out anyway. */
const withoutScrollArea: Plugin = {
  name: "without-scroll-area",
  transform: {
    filter: { id: /@mantine\/core\/esm\/.*\/(Modal|Drawer)Root\.mjs$/ },
    handler: (code) => code.replace("scrollAreaComponent === ScrollArea.Autosize", "false"),
  },
};

export default defineConfig({
  plugins: [react(), mantineStyles, withoutScrollArea],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../api/hardwon/http/static",
    emptyOutDir: true,
    // The first versions with light-dark(), which the theme is written in.
    target: ["chrome123", "firefox120", "safari17.5"],
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
  },
  // Pre-bundling would hide Mantine's modules from the plugin above.
  optimizeDeps: { exclude: ["@mantine/core"] },
  server: { proxy: { "/graphql": server, "/auth": server, "/api": server } },
});
