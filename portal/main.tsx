import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { PORTAL_PATH } from "../src/api/portal/portal-url.ts";
import { queryClient } from "./api/queries.ts";
import { startSession } from "./api/session.ts";
import { App } from "./shell/app.tsx";
import { applyTheme } from "./shell/theme.ts";

startSession();
applyTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <Router base={PORTAL_PATH}>
      <App />
    </Router>
  </QueryClientProvider>,
);
