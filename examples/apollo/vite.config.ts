import { defineConfig } from "vite";

export default defineConfig({
  base: "/app/",
  server: { proxy: { "/graphql": { target: "http://127.0.0.1:8000", ws: true } } },
});
