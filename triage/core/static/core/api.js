const PATIENCE_MS = 30000;
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

class ApiError extends Error {
  constructor(detail, status) {
    super((detail ?? document.body.dataset.offline).replace(DIRECTION_CONTROLS, "")); // a name must not reverse the sentence
    this.status = status; // 0 when no answer came
  }
}

// Gives the text of a good answer.
async function request(url, options) {
  const signal = options.body instanceof FormData ? undefined : AbortSignal.timeout(PATIENCE_MS); // uploads take what they need
  const unanswered = () => { throw new ApiError(null, 0); };
  const response = await fetch(url, { ...options, signal, redirect: "error" }).catch(unanswered);
  if (response.ok) return response.text().catch(unanswered);
  throw new ApiError((await response.json().catch(() => ({}))).detail, response.status);
}

// Calls our API as the logged-in user. `body` is FormData, or anything that JSON can hold.
export async function callApi(method, url, body) {
  const headers = { "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content };
  const isForm = body instanceof FormData;
  if (body && !isForm) headers["Content-Type"] = "application/json";
  return JSON.parse((await request(url, { method, headers, body: isForm ? body : JSON.stringify(body) })) || "{}");
}

export async function fetchFragment(url) {
  const holder = document.createElement("template");
  holder.innerHTML = await request(url, { headers: { "HX-Request": "true" } });
  return holder.content;
}
