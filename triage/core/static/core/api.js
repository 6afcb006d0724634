const PATIENCE_MS = 30000;
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

export class ApiError extends Error {
  constructor(detail, status) {
    super(detail.replace(DIRECTION_CONTROLS, "")); // a name in it must not reverse the sentence
    this.status = status; // 0 when no answer came
  }
}

// Calls our API as the logged-in user. `body` is FormData, or anything that JSON can hold.
export async function callApi(method, url, body) {
  const headers = { "X-CSRFToken": document.querySelector("meta[name=csrf-token]").content };
  const isForm = body instanceof FormData;
  if (body && !isForm) headers["Content-Type"] = "application/json";
  const signal = isForm ? undefined : AbortSignal.timeout(PATIENCE_MS); // uploads take what they need
  const response = await fetch(url, { method, headers, signal, body: isForm ? body : JSON.stringify(body) })
    .catch(() => { throw new ApiError(document.body.dataset.offline, 0); });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new ApiError(answer.detail ?? document.body.dataset.offline, response.status);
  return answer;
}
