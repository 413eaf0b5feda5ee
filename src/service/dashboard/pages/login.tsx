import { Brand, Document } from "../layout.tsx";
import { Hidden, type Html } from "../parts.tsx";

const PROBLEMS = {
  missing: null,
  wrong: "That is not the token.",
  limited: "Too many wrong tokens. Wait a minute, then try again.",
};

export function LoginPage({ result, back }: { readonly result: keyof typeof PROBLEMS; readonly back: string }): Html {
  return (
    <Document title="Sign in">
      <main class="login">
        <form class="card item" method="post" action="login">
          <Brand />
          <Hidden fields={{ back }} />
          <input autocomplete="username" value="plumbline" hidden />
          <label for="token">Dashboard token</label>
          <input id="token" name="token" type="password" autocomplete="current-password" required autofocus />
          {PROBLEMS[result] && (
            <p class="note bad" role="alert">
              {PROBLEMS[result]}
            </p>
          )}
          <button type="submit" class="primary">
            Sign in
          </button>
          <small class="muted">
            It is the service's <code>PLUMBLINE_DASHBOARD_TOKEN</code>.
          </small>
        </form>
      </main>
    </Document>
  );
}
