import { ApiError, request } from "../api/client.ts";
import { session, signIn, tokenInLink } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { TextField } from "../ui/fields.tsx";
import { Form, useForm } from "../ui/form.tsx";
import { Notice } from "../ui/states.tsx";
import { Logo } from "./logo.tsx";

const WRONG_TOKEN = "This is not the server's admin token.";

async function checkToken(typed: string): Promise<string> {
  const token = tokenInLink(typed.trim()) ?? typed.trim();
  await request("GET", "/namespaces?top=1", { token }).catch((error: ApiError) => {
    // The server's own advice is for the command line.
    throw error.code === "unauthorized" ? new ApiError({ code: error.code, message: WRONG_TOKEN }) : error;
  });
  return token;
}

export function SignIn() {
  const hadToken = session.useValue().token !== "";
  const form = useForm({ token: "" }, ({ token }) => checkToken(token), {
    onDone: signIn,
    fieldOf: () => "token",
  });
  return (
    <main className="sign-in">
      <title>Sign in · Busway</title>
      <div className="card stack">
        <Logo />
        <h1>Sign in</h1>
        {hadToken && (
          <Notice tone="warning">That token does not open this server. It may have been replaced.</Notice>
        )}
        <p className="muted">
          Open the link that Busway printed at its start, or run <code>busway portal</code> to print it again.
        </p>
        <Form form={form}>
          <TextField {...form.field("token")} label="Admin token" type="password" required />
          <Button type="submit" variant="primary" isBusy={form.isPending}>
            Sign in
          </Button>
        </Form>
      </div>
    </main>
  );
}
