import { use, useState, type ReactNode } from "react";

import { act, switchViewer } from "../apollo";
import { LoginDocument, RegisterDocument } from "../generated/graphql";
import { Session } from "../session";
import { t } from "../words";

export function SignIn(): ReactNode {
  const { registrationOpen } = use(Session).instance;
  const [name, setName] = useState("");
  const [password, setPassword] = useState("");
  const [problem, setProblem] = useState("");
  const submit = (mutation: typeof LoginDocument): Promise<void> =>
    act(mutation, { input: { name, password } }).then(
      ({ token }) => switchViewer(token ?? null),
      (error: Error) => setProblem(error.message),
    );
  return (
    <form className="panel sign-in" action={() => submit(LoginDocument)}>
      <h1>{t("signIn")}</h1>
      <label>
        {t("name")}
        <input
          required
          autoComplete="username"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </label>
      <label>
        {t("password")}
        <input
          required
          type="password"
          autoComplete="current-password"
          value={password}
          onChange={({ target }) => setPassword(target.value)}
        />
      </label>
      {problem && (
        <p className="problem" role="alert">
          {problem}
        </p>
      )}
      <div className="row">
        <button className="primary">{t("signIn")}</button>
        {registrationOpen && (
          <button formAction={() => submit(RegisterDocument)}>{t("signUp")}</button>
        )}
      </div>
    </form>
  );
}
