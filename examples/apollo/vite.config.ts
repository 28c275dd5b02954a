import { defineConfig } from "vite";

const target = "http://127.0.0.1:8000";

export default defineConfig({
  base: "/app/",
  // Some libraries say "use client", which means nothing where no server renders.
  build: { rolldownOptions: { checks: { moduleLevelDirective: false } } },
  server: { proxy: { "/graphql": { target, ws: true }, "/media": { target } } },
});
