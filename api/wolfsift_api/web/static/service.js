// Calling the service.

import { one, thousands } from "./dom.js";

export const link = (path) => one("nav.site").dataset.root + path;
/** No other origin's page can send this, so it shows the gate that the request is our own. */
export const OWN = { "X-Requested-With": "wolfsift" };
export const UNREACHABLE = "The service could not be reached. Check your connection, and try again.";
const SIGNED_OUT = "You are no longer signed in. Sign in again in another tab, and then try again here.";

export function causeOf(status, text) {
  if (status === 401) return SIGNED_OUT;
  try {
    return JSON.parse(text).detail;
  } catch {
    return status === 413 ? "The file is larger than the proxy allows." : `The service answered ${status}. Try again.`;
  }
}

/** Posts a spec, with files if there are any, and gives the answer as a Blob. fetch cannot tell how far an upload is. */
export function post(path, spec, files = {}, { signal, onProgress } = {}) {
  // A browser would send the whole of it before it showed the service's own refusal.
  const [size, most] = [(files.file?.size ?? 0) + (files.samples?.size ?? 0), Number(one("nav.site").dataset.maxBytes)];
  if (size > most) {
    const cause = `The upload has ${thousands(size)} bytes, and the limit is ${thousands(most)}.`;
    return Promise.reject(new Error(`${cause} Compress it with gzip, or have max_bytes raised.`));
  }
  const request = new XMLHttpRequest();
  request.open("POST", link(path));
  request.responseType = "blob";
  request.setRequestHeader(...Object.entries(OWN)[0]);
  let body = new Blob([JSON.stringify(spec)], { type: "application/json" });
  if (files.file) {
    body = new FormData();
    body.append("spec", JSON.stringify(spec));
    for (const [name, file] of Object.entries(files)) if (file) body.append(name, file);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
  }
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onload = async () =>
      request.status < 400
        ? resolve(request.response)
        : reject(new Error(causeOf(request.status, await request.response.text())));
    request.onerror = () =>
      reject(new Error(files.file ? `${UNREACHABLE} If the file has changed, choose it again.` : UNREACHABLE));
    request.onabort = () => reject(signal.reason);
    request.send(body);
  });
}

export const parsed = async (blob) => JSON.parse(await blob.text());

/** Options for `post` that keep a status line up to date. */
export function telling(status, then) {
  status.textContent = then;
  return { onProgress: (share) => (status.textContent = share < 1 ? `Sending… ${Math.floor(share * 100)}%` : then) };
}
