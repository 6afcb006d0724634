// Decisions go to the server one by one, in order, while the analyst reads on. They wait in the
// browser's storage (ids only, no message's text) until the server has answered, so a bad link loses none.
import { callApi } from "../core/api.js";

const RETRY_MS = 5000;
// Answers that no retry can change. An expired login is not among them.
const REFUSALS = [400, 404, 409];

export class Outbox {
  #isSending = false;
  #timer;

  constructor(name, { onChange, onRefusal }) {
    Object.assign(this, { name, onChange, onRefusal });
    addEventListener("online", () => this.send());
  }

  get isEmpty() {
    return !this.waiting.length;
  }

  get waiting() {
    return JSON.parse(localStorage.getItem(this.name) ?? "[]");
  }

  set waiting(requests) {
    localStorage.setItem(this.name, JSON.stringify(requests));
  }

  add(...requests) {
    this.waiting = [...this.waiting, ...requests];
    this.send();
  }

  async send() {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#timer);
    let failure = null;
    for (let request; !failure && ([request] = this.waiting, request); ) {
      try {
        await callApi(request.method, request.url, request.body);
      } catch (error) {
        if (REFUSALS.includes(error.status)) this.onRefusal(request, error);
        else failure = error;
      }
      // Another tab may have sent it too, which the decision's key makes harmless.
      if (!failure) this.waiting = this.waiting.filter((other) => JSON.stringify(other) !== JSON.stringify(request));
    }
    this.#isSending = false;
    if (failure) this.#timer = setTimeout(() => this.send(), RETRY_MS);
    this.onChange(this.waiting.length, failure);
  }
}
