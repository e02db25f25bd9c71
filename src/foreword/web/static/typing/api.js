// Calls to the server that this file came from.

export const url = (path) => new URL(`../../api/${path}`, import.meta.url);

/** The reply's JSON. A failure is an Error whose message can be shown. */
export async function call(method, path, body, options = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  let response;
  try {
    response = await fetch(url(path), { method, body: isJson ? json(body) : body, ...options });
  } catch {
    throw new Error("The server does not answer. Check that foreword serve is running.");
  }
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.detail ?? `The server answered ${response.status}.`);
  return reply;
}

// Cutting a text can leave half of a surrogate pair, which is not valid in a request.
const json = (body) =>
  JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
