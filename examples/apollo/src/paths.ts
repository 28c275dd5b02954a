// Routes live in the address's fragment, so any static server can serve the client.

export const userPath = (user: { name: string }): string =>
  `/user/${encodeURIComponent(user.name)}`;

export const postPath = (post: { tid: string }): string => `/post/${post.tid}`;

export const communityPath = ({ id }: { id: string }): string => `/communities/${id}`;

/** A title can be "..", or hold "/" and "%", which do not survive in a path. */
export const topicPath = ({ title }: { title: string }): string =>
  `/topic?${new URLSearchParams({ title })}`;

/** Users choose addresses, so only those of the web become links. */
export const webAddress = (url?: string | null): string | undefined =>
  url && /^https?:\/\//i.test(url) ? url : undefined;

export const UNPUBLISHED_PATH = "/settings?tab=unpublished";
