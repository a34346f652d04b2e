import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // Relative addresses let the page work under any path of a reverse proxy.
  base: "./",
  build: {
    outDir: "../src/factwalk/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
    // The canvas is one large chunk, which loads after the rest of the page has been drawn.
    chunkSizeWarningLimit: 1800,
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
});
