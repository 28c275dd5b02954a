import { defineConfig } from "vite";

const target = "http://127.0.0.1:8000";

export default defineConfig({
  base: "/app/",
  build: {
    // It is one file on purpose: every page then opens without a network.
    chunkSizeWarningLimit: 1000,
    // Some libraries say "use client", which means nothing where no server renders.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/graphql": { target, ws: true }, "/media": { target }, "/export": { target } } },
});
