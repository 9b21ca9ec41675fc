// Requests to the server. One that takes long shows its progress, and can be cancelled.

const PATIENCE_MS = 400;
const status = document.querySelector("#status");
const running = new Map(); // by job: {started, controller}
let timer;

async function showProgress() {
  const slow = [...running].filter(([, job]) => Date.now() - job.started >= PATIENCE_MS);
  const reports = await Promise.all(
    slow.map(([name]) => fetch(`/jobs/${name}`).then((reply) => reply.json()).catch(() => ({}))),
  );
  if (slow.some(([name]) => running.has(name))) {
    const report = reports.find((one) => one.stage);
    const bar = status.querySelector("progress");
    if (report) bar.value = report.done / report.total;
    else bar.removeAttribute("value");
    document.querySelector("#status-text").textContent = report?.stage ?? "Working…";
    status.hidden = false;
  }
  timer = running.size ? setTimeout(showProgress, PATIENCE_MS / 2) : undefined;
}

status.querySelector("button").addEventListener("click", () => {
  for (const job of running.values()) job.controller.abort(new Error("You cancelled the work."));
});

/** Fetch an address. Resolves to {ok, body}, with the body as a Blob. */
export async function request(address, controller = new AbortController()) {
  const name = crypto.randomUUID();
  running.set(name, { started: Date.now(), controller });
  timer ??= setTimeout(showProgress, PATIENCE_MS);
  try {
    const reply = await fetch(address, { headers: { "X-Job": name }, signal: controller.signal });
    return { ok: reply.ok, body: await reply.blob() };
  } catch (error) {
    if (!controller.signal.aborted) {
      throw new Error("The explorer does not answer. Start it again with “themafit serve”.");
    }
    cancel(name);
    throw controller.signal.reason;
  } finally {
    running.delete(name);
    if (!running.size) status.hidden = true;
  }
}

function cancel(name) {
  fetch(`/jobs/${name}/cancel`, { method: "POST", keepalive: true }).catch(() => {});
}

addEventListener("pagehide", () => [...running.keys()].forEach(cancel));
