import { useState, type ReactNode } from "react";
import { Link } from "react-router";

import type { PersonFragment } from "../generated/graphql";
import { userPath } from "../paths";

interface Props {
  user?: PersonFragment | null;
}

/** The initial shows until the picture comes, and for good if it never does. */
export function Avatar({ user }: Props): ReactNode {
  const [broken, setBroken] = useState<string | null>();
  if (!user) return <span className="avatar" />;
  const { name, displayName, avatarUrl } = user;
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 360, 0);
  return (
    <span className="avatar" style={{ background: `oklch(0.5 0.11 ${hue})` }} aria-hidden>
      {[...displayName][0]?.toUpperCase()}
      {avatarUrl && avatarUrl !== broken && (
        <img src={avatarUrl} alt="" loading="lazy" onError={() => setBroken(avatarUrl)} />
      )}
    </span>
  );
}

/** Anyone can copy a display name, so the unique name always goes with it. */
export function Name({ user }: Props): ReactNode {
  return (
    user && (
      <Link className="name" to={userPath(user)}>
        <bdi>{user.displayName}</bdi> <bdi className="quiet">@{user.name}</bdi>
      </Link>
    )
  );
}

/** Whom, or what of theirs, a dialog is about. */
export function Quote({ user, text }: Props & { text?: string }): ReactNode {
  return (
    <blockquote>
      <strong>@{user?.name}</strong>
      {text && <p className="excerpt">{text}</p>}
    </blockquote>
  );
}
