export const fromNow = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

/** Publishes a poll through the API, and gives its post. */
export async function ask(user, content, options) {
  const input = { content, poll: { options, endsAt: fromNow(3600) } };
  return (await user.act("createPost", input, "post { id poll { options { id } } }")).post;
}
