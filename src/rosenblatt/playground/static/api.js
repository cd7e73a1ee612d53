// Questions for the server, which does all the learning.

import { download, tell } from "./dom.js";

async function post(path, body, signal) {
  let response;
  try {
    const sent = body instanceof Blob ? body : JSON.stringify(body);
    response = await fetch(`api/${path}`, { method: "POST", body: sent, signal });
  } catch {
    throw new Error("The playground is not answering. Start it again with: rosenblatt play");
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? "The playground failed. Its terminal says why.");
}

export async function save(path, body, name) {
  try {
    download(await (await post(path, body)).blob(), name);
  } catch (error) {
    tell(error.message);
  }
}

let underWay = 0;

function countRequests(change) {
  underWay += change;
  document.body.dataset.waiting = underWay > 0;
}

/** One kind of question, with one request under way at most: a late reply cannot beat a newer one. */
export class Channel {
  #current = null;
  #next = null;

  constructor(onReply, onError = (error) => tell(error.message)) {
    this.onReply = onReply;
    this.onError = onError;
  }

  get busy() {
    return this.#current !== null;
  }

  /** Ask now, and forget any earlier question. */
  async ask(path, body) {
    this.cancel();
    const request = (this.#current = new AbortController());
    countRequests(+1);
    const deliver = await post(path, body, request.signal)
      .then((response) => response.json())
      .then(
        (reply) => () => this.onReply(reply, body),
        (error) => () => this.onError(error),
      );
    if (request === this.#current) {
      const next = this.#next;
      this.#current = null;
      if (next) this.ask(...next);
      deliver();
    }
    countRequests(-1);
  }

  /** For a gesture: let the request under way finish, then ask only the latest question. */
  follow(path, body) {
    if (this.busy) this.#next = [path, body];
    else this.ask(path, body);
  }

  cancel() {
    this.#current?.abort();
    this.#current = this.#next = null;
  }
}
