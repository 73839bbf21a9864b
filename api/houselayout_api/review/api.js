// The gateway's HTTP API. The key lasts as long as the tab, and travels only in a header.

const KEY = "houselayout-key";
const ROOT = new URL("../v1/", import.meta.url);
const CHUNK_ATTEMPTS = 5;

export const hasKey = () => sessionStorage.getItem(KEY) !== null;
export const setKey = (key) => sessionStorage.setItem(KEY, encodeURI(key.trim()) === key.trim() ? key.trim() : "");
export const forgetKey = () => sessionStorage.removeItem(KEY);
export const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));

/** True of an error after which the same request may well succeed. */
export const isPassing = (error) => !error.status || error.status >= 500;

async function request(path, { json, headers = {}, ...options } = {}) {
  if (json !== undefined) {
    options.body = JSON.stringify(json);
    headers["Content-Type"] = "application/json";
  }
  headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const response = await fetch(new URL(path, ROOT), { headers, ...options }).catch(() => {
    throw new Error("The service cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem.detail ?? `The service answered ${response.status}.`), {
    status: response.status,
  });
}

const read = async (path, options) => (await request(path, options)).json();
const at = (id) => `captures/${encodeURIComponent(id)}`;
const ifLatest = (capture) => ({ method: "POST", headers: { "If-Match": `"${capture.revision}"` } });

export const listCaptures = (cursor) => read(`captures?${new URLSearchParams(cursor ? { cursor } : {})}`);
export const getCapture = (id) => read(at(id));
export const cancel = (id) => request(`${at(id)}/cancel`, { method: "POST" });
export const retry = (id, options) => request(`${at(id)}/retry`, { method: "POST", json: { options } });
export const findRoute = (id, from, to) => read(`${at(id)}/route?${new URLSearchParams({ from, to })}`);

export function getFile(capture, name) {
  return request(`${at(capture.id)}/files/${encodeURIComponent(name)}?revision=${capture.revision}`);
}

export function correct(capture, corrections) {
  return request(`${at(capture.id)}/corrections`, { ...ifLatest(capture), json: { corrections } });
}

export function restore(capture, revision) {
  return request(`${at(capture.id)}/revisions/${revision}/restore`, ifLatest(capture));
}

/** Sends [{path, file}] in chunks, so that a dropped connection costs one chunk. Returns the capture's id. */
export async function upload(entries, order, onProgress) {
  const files = entries.map(({ path, file }) => ({ path, size: file.size }));
  const { id, chunk_bytes: size, missing } = await read("uploads", { method: "POST", json: { files, ...order } });
  const stream = new Blob(entries.map(({ file }) => file));
  for (const [done, number] of missing.entries()) {
    await sendChunk(`uploads/${id}/chunks/${number}`, stream.slice(number * size, (number + 1) * size));
    onProgress((done + 1) / missing.length);
  }
  await request(`uploads/${id}/commit`, { method: "POST" });
  return id;
}

async function sendChunk(path, body) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request(path, { method: "PUT", body });
    } catch (error) {
      if (attempt === CHUNK_ATTEMPTS || !isPassing(error)) throw error;
      await pause(2 ** attempt);
    }
  }
}
