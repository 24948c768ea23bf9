import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch as undiciFetch } from "undici";

// The built-in fetch gives up after five minutes without a byte, which a slow server's prompt processing can take.
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

let direct: Dispatcher | undefined;
let proxied: Dispatcher | undefined;

function dispatcherFor(url: URL): Dispatcher {
  const { HTTP_PROXY, HTTPS_PROXY, http_proxy, https_proxy } = process.env;
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (isLoopback || !(HTTP_PROXY || HTTPS_PROXY || http_proxy || https_proxy)) {
    direct ??= new Agent(NO_TIMEOUTS);
    return direct;
  }
  proxied ??= new EnvHttpProxyAgent(NO_TIMEOUTS);
  return proxied;
}

/** `fetch` that obeys the proxy variables, and leaves every time limit to the caller's signal. */
export const httpFetch = ((url: string | URL, init?: object) =>
  undiciFetch(url, { ...init, dispatcher: dispatcherFor(new URL(url)) })) as unknown as typeof fetch;
