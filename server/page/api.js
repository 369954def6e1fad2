// Talks to the service, and asks for its token when it wants one.
import { byId } from "./dom.js";

export class Refusal extends Error {
  constructor(status, body) {
    super([body.reason, body.hint].filter(Boolean).join("\n"));
    this.status = status;
    this.body = body;
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let asking = null;
function askForToken() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("login");
    if (sessionStorage.getItem("token")) byId("login-note").textContent = "That was not the token. Try again.";
    dialog.onclose = () => {
      asking = null;
      resolve();
    };
    byId("login-form").onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", byId("token").value.trim());
      event.target.reset();
      dialog.close();
    };
    dialog.showModal();
  });
  return asking;
}

async function send(path, options) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const response = await fetch(`v1/${path}`, { ...options, headers });
    if (response.ok) return response;
    if (response.status !== 401) throw new Refusal(response.status, await response.json());
    if (token === sessionStorage.getItem("token")) await askForToken();
  }
}

// A string is sent as it is, and anything else as JSON.
export async function call(method, path, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await send(path, { method, ...(typeof body === "object" ? json : { body }) });
  return response.status === 204 ? null : response.json();
}

// Reads Server-Sent Events until `signal` ends it. EventSource cannot send a token.
export async function follow(path, signal, take) {
  const headers = {};
  while (!signal.aborted) {
    try {
      const response = await send(path, { signal, headers });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let rest = "";
      for (let part; !(part = await reader.read()).done; ) {
        const blocks = (rest + part.value).split("\n\n");
        rest = blocks.pop();
        for (const block of blocks) {
          const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
          if (fields.id) headers["Last-Event-ID"] = fields.id;
          if (fields.data) take(fields);
        }
      }
    } catch (failure) {
      if (!(failure instanceof Refusal || failure instanceof TypeError || signal.aborted)) throw failure;
    }
    await pause(1000);
  }
}
