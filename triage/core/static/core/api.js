const PATIENCE_MS = 30000;
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

class ApiError extends Error {
  constructor({ detail, ...rest }, status) {
    super((detail ?? document.body.dataset.offline).replace(DIRECTION_CONTROLS, "")); // a name must not reverse the sentence
    Object.assign(this, rest, { status }); // 0 when no answer came
  }
}

// Gives the text of a good answer.
async function request(url, options) {
  const signal = options.body instanceof FormData ? undefined : AbortSignal.timeout(PATIENCE_MS); // uploads take what they need
  const unanswered = () => { throw new ApiError({}, 0); };
  const response = await fetch(url, { ...options, signal, redirect: "error" }).catch(unanswered);
  if (response.ok) return response.text().catch(unanswered);
  throw new ApiError(await response.json().catch(() => ({})), response.status);
}

// Calls our API as the logged-in user. `body` is FormData, or anything that JSON can hold.
export async function callApi(method, url, body, options) {
  // A new login in another tab changes the cookie, and this page's own token is then too old.
  const token = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? document.querySelector("meta[name=csrf-token]").content;
  const headers = { "X-CSRFToken": token };
  const isForm = body instanceof FormData;
  if (body && !isForm) headers["Content-Type"] = "application/json";
  return JSON.parse((await request(url, { ...options, method, headers, body: isForm ? body : JSON.stringify(body) })) || "{}");
}

export async function fetchFragment(url) {
  const holder = document.createElement("template");
  holder.innerHTML = await request(url, { headers: { "HX-Request": "true" } });
  return holder.content;
}
