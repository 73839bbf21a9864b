// One capture: its progress while it runs, then the review, or why there is nothing to review.

import * as api from "./api.js";
import { button, el, form, sentence } from "./dom.js";
import { optionFields, optionsFrom } from "./home.js";
import { Review } from "./review.js";

const ACTIVE = ["uploading", "queued", "running"];
const POLL_S = 1;

export async function showCapture(id, show, signal) {
  let capture = await api.getCapture(id);
  const title = el("h1", {}, capture.reference ?? "Capture");
  const [stage, bar] = [el("p", { role: "status" }), el("progress", { ariaLabel: "Progress" })];
  if (ACTIVE.includes(capture.status)) {
    show(
      el(
        "section",
        { className: "card" },
        title,
        stage,
        bar,
        el(
          "p",
          {},
          button("Cancel", () => api.cancel(id)),
        ),
      ),
    );
  }
  while (ACTIVE.includes(capture.status) && !signal.aborted) {
    stage.textContent = `${sentence(capture.stage ?? capture.status)} (${Math.round(100 * capture.progress)}%)`;
    bar.value = capture.progress;
    await api.pause(POLL_S);
    capture = await api.getCapture(id).catch((error) => (api.isPassing(error) ? capture : Promise.reject(error)));
  }
  if (signal.aborted) return;
  if (capture.status === "succeeded") return new Review(id, signal).open(show);
  const again = async (values) => {
    await api.retry(id, optionsFrom(values));
    await showCapture(id, show, signal);
  };
  const retry = form(optionFields(capture.options), "Try again", again);
  retry.classList.add("wrap");
  const reason = capture.error && el("p", {}, capture.error.message);
  show(
    el(
      "section",
      { className: "card" },
      title,
      el("h2", { className: capture.status }, sentence(capture.status)),
      reason,
      retry,
    ),
  );
}
