// Questions for the server, which does all the learning.

import { download } from "./dom.js";
import { redraw, tell } from "./store.js";

const RETRY = 700; // milliseconds between calls to a server that is not answering
const SLOW = 400; // milliseconds after which an earlier answer no longer passes for this one

const questions = [];
let offline = false;
let underWay = 0;

export const isOffline = () => offline;

async function reconnect() {
  try {
    await fetch("api/catalogue", { method: "HEAD" });
  } catch {
    return setTimeout(reconnect, RETRY);
  }
  offline = false;
  for (const question of questions) question.retry();
  redraw();
}

function countRequests(change) {
  underWay += change;
  document.body.dataset.waiting = underWay > 0;
}

/** The `reply`, or the `problem` that the server found; neither if it is not answering. */
async function post(path, body, { as = "json", signal } = {}) {
  try {
    const response = await fetch(`api/${path}`, { method: "POST", body, signal });
    if (response.ok) return { reply: await response[as]() };
    if (response.status === 500)
      return { problem: "The playground failed. Its terminal says why." };
    if (response.status !== 503) return { problem: (await response.json()).error };
  } catch {
    if (signal?.aborted) return {};
  }
  if (!offline) setTimeout(reconnect, RETRY);
  offline = true;
  redraw();
  return {};
}

/** A request that a button makes. `use` gets the reply. */
export async function request(path, body, use, as) {
  countRequests(+1);
  const { reply, problem } = await post(path, JSON.stringify(body), { as });
  if (reply) use(reply);
  if (problem) tell(problem);
  countRequests(-1);
}

export const save = (path, body, name) =>
  request(path, body, (blob) => download(blob, name), "blob");

/**
 * What a view needs from the server. The view says what it wants after every change, and draws
 * one whole reply, so it cannot mix the parts of two. A failure leaves no reply at all.
 */
export class Question {
  reply = null;
  problem = null;
  /** The question that `reply` answers. */
  asked = null;
  slow = false;
  #wanted = null;
  #request = null;

  constructor() {
    questions.push(this);
  }

  /** In a `gesture`, the request under way may finish, or a drag would see no reply until it ends. */
  ask(path, body, gesture = false) {
    const sent = body instanceof Blob ? body : JSON.stringify(body);
    if (this.#wanted?.path === path && this.#wanted.sent === sent) return;
    this.#wanted = { path, body, sent };
    if (!(gesture && this.#request)) this.#send();
  }

  get busy() {
    return this.#request !== null;
  }

  forget() {
    this.#request?.abort();
    this.#request = this.#wanted = this.reply = this.problem = this.asked = null;
    this.slow = false;
  }

  retry() {
    if (this.#wanted && !this.reply) this.#send();
  }

  async #send() {
    this.#request?.abort();
    const [wanted, request] = [this.#wanted, (this.#request = new AbortController())];
    setTimeout(() => request === this.#request && ((this.slow = true), redraw()), SLOW);
    countRequests(+1);
    const { reply = null, problem = null } = await post(wanted.path, wanted.sent, request);
    if (request === this.#request) {
      Object.assign(this, { reply, problem, asked: wanted.body, slow: false });
      this.#request = null;
      if (wanted !== this.#wanted) this.#send();
      redraw();
    }
    countRequests(-1);
  }
}
