// Chooses the view: the key form, the list of captures, or the capture whose id follows the # in the address.

import * as api from "./api.js";
import { showCapture } from "./capture.js";
import { el, field, form, reporting } from "./dom.js";
import { showHome } from "./home.js";

let leaving = new AbortController();

async function navigate() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const show = (...views) => signal.aborted || document.getElementById("view").replaceChildren(...views);
  document.getElementById("account").hidden = !api.hasKey();
  if (!api.hasKey()) return show(keyForm());
  const id = location.hash.slice(1);
  try {
    await (id ? showCapture(id, show, signal) : showHome(show));
  } catch (error) {
    if (error.status === 401) await signOut();
    throw error;
  }
}

function keyForm() {
  const key = field("API key", "key", { type: "password", required: true, autocomplete: "off", autofocus: true });
  return el(
    "section",
    { className: "card" },
    el("h1", {}, "Review your captures"),
    el("p", {}, "Enter your organisation's key. It is kept only until you close this tab."),
    form([key], "Continue", (values) => {
      api.setKey(values.key);
      return navigate();
    }),
  );
}

function signOut() {
  api.forgetKey();
  return navigate();
}

document.getElementById("sign-out").onclick = signOut;
window.onhashchange = reporting(navigate);
reporting(navigate)();
