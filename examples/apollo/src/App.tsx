import { useQuery, useReactiveVar } from "@apollo/client/react";
import { useEffect, type ComponentType, type ReactNode } from "react";

import { act, isReachable, keepSubscribed, switchViewer } from "./apollo";
import { BadgeChangesDocument, LogoutDocument, ShellDocument } from "./generated/graphql";
import { Explore, Topic, Trends } from "./pages/Explore";
import { Home } from "./pages/Home";
import { Mentions, Notifications } from "./pages/Inbox";
import { Post } from "./pages/Post";
import { Profile } from "./pages/Profile";
import { Reports } from "./pages/Reports";
import { SignIn } from "./pages/SignIn";
import { Status } from "./parts/basics";
import { href, useRoute } from "./route";
import { Session, toast } from "./session";
import { switchLanguage, t, type Word } from "./words";

type Pages = Map<string, ComponentType<{ argument: string }>>;
const PUBLIC: Pages = new Map([
  ["explore", Explore],
  ["topic", Topic],
  ["user", Profile],
  ["post", Post],
]);
const PRIVATE: Pages = new Map([
  ["mentions", Mentions],
  ["notifications", Notifications],
  ["reports", Reports],
]);

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
  localStorage.setItem("theme", style.colorScheme);
}

function signOut(): void {
  const forget = (): void => switchViewer(null);
  act(LogoutDocument, {}).then(forget, forget);
}

export function App(): ReactNode {
  const { data, error, refetch } = useQuery(ShellDocument);
  const { page, argument } = useRoute();
  const viewer = data?.viewer;
  const isSignedIn = Boolean(viewer);
  useEffect(() => {
    if (isSignedIn)
      return keepSubscribed(BadgeChangesDocument, {
        variables: () => ({}),
        whileDown: async () => void (await refetch()),
      });
  }, [isSignedIn, refetch]);
  useEffect(() => {
    scrollTo(0, 0);
  }, [page, argument]);

  const Page = PUBLIC.get(page) ?? (viewer ? (PRIVATE.get(page) ?? Home) : SignIn);
  const link = (name: Word, count?: number): ReactNode => (
    <a href={href(name)} aria-current={page === name ? "page" : undefined}>
      {t(name)}
      {Boolean(count) && <span className="badge">{count}</span>}
    </a>
  );
  return (
    <>
      <nav>
        <strong>Tidings</strong>
        {link(viewer ? "home" : "signIn")}
        {link("explore")}
        {viewer && link("mentions", viewer.unread?.mentions.count)}
        {viewer && link("notifications", viewer.unread?.notifications.count)}
        {viewer && <a href={href("user", viewer.name)}>{t("profile")}</a>}
        {viewer?.isAdmin && link("reports")}
        <div className="settings">
          <button onClick={switchLanguage}>{t("otherLanguage")}</button>
          <button onClick={switchTheme}>{t("theme")}</button>
          {(viewer || error) && <button onClick={signOut}>{t("signOut")}</button>}
        </div>
      </nav>
      <main>
        {data ? (
          <Session value={data}>
            <Page key={href(page, argument)} argument={argument} />
          </Session>
        ) : (
          <Status error={error} isLoaded={false} retry={refetch} />
        )}
      </main>
      <aside>
        <Trends />
      </aside>
      <Toast />
    </>
  );
}

function Toast(): ReactNode {
  const message = useReactiveVar(toast);
  const text = useReactiveVar(isReachable) ? message : t("offline");
  useEffect(() => {
    const timer = setTimeout(() => toast(""), 4000);
    return () => clearTimeout(timer);
  }, [message]);
  return <div role="status">{text && <p className="toast">{text}</p>}</div>;
}
