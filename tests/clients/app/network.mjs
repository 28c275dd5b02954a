// A page's network, slowed down or broken.

export const isOperation = (request, name) =>
  Boolean(request.postData()?.includes(`"operationName":"${name}"`));

export const answered = (page, name) =>
  page.waitForResponse((it) => isOperation(it.request(), name));

/** Gives each request for one operation to `handle`, and lists those requests. */
export async function intercept(page, name, handle = (route) => route.fallback()) {
  const requests = [];
  await page.route("**/graphql", (route) => {
    if (!isOperation(route.request(), name)) return route.fallback();
    requests.push(route.request());
    return handle(route, requests.length);
  });
  return requests;
}

/** Keeps an operation's requests from the server until `release`. */
export async function hold(page, name) {
  let release, onArrival;
  const released = new Promise((resolve) => (release = resolve));
  const arrived = new Promise((resolve) => (onArrival = resolve));
  const requests = await intercept(page, name, (route) => {
    onArrival();
    return released.then(() => route.fallback());
  });
  return { requests, arrived, release };
}

/** Fails an operation's requests until the function that it returns is called. */
export async function cut(page, name) {
  let isCut = true;
  await intercept(page, name, (route) => (isCut ? route.abort() : route.fallback()));
  return () => (isCut = false);
}

export const withoutSockets = (page) => page.routeWebSocket(/graphql/, (socket) => socket.close());
