// The page round the widgets: it loads plotly.js, shows the widgets, and says when the kernel has gone.

window.boundlibPlotly = new Promise((resolve) => (window.plotlyArrived = () => resolve(window.Plotly)));
window.voila_heartbeat = () => {};

// A figure outside a panel.
async function drawIn(canvas, { data, layout = {}, config }) {
  canvas.style.height = `${layout.height ?? 450}px`;
  const Plotly = await window.boundlibPlotly;
  let drawn;
  function draw() {
    const width = canvas.clientWidth;
    if (width && width !== drawn) Plotly.react(canvas, data, { ...layout, width: (drawn = width) }, config);
  }
  draw();
  new ResizeObserver(draw).observe(canvas);
}

// The opening view comes with the page, and stands in for its widget. A link to any other view has no use for it.
function showStill(still) {
  if ([...new URLSearchParams(location.search).keys()].some((key) => key !== "token")) return still.remove();
  document.getElementById("starting")?.remove();
  for (const canvas of still.querySelectorAll("[data-figure]")) drawIn(canvas, JSON.parse(canvas.dataset.figure));
}

// The widget is laid out unseen, and takes over once it has drawn, so that nothing blinks.
async function replaceStill(still, place) {
  Object.assign(place.style, { position: "absolute", inset: "0 0 auto", visibility: "hidden" });
  await new Promise((resolve) => {
    place.addEventListener("boundlib-drawn", () => requestAnimationFrame(() => setTimeout(resolve)));
    setTimeout(resolve, 5000);
  });
  still.remove();
  place.removeAttribute("style");
}

// A closing page frees its kernel only if it can repeat this cookie, which Voila itself never sets.
if (!/\b_xsrf=/.test(document.cookie)) {
  const token = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  document.cookie = `_xsrf=${token.join("")}; path=/; SameSite=Strict`;
}

// Voila frees the kernel as soon as the visitor sets out to leave. One who may choose to stay must be asked first.
let live = false;
let leaving = false;
addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-unsaved]")) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else leaving = live;
});
addEventListener("pagehide", () => {
  const settings = document.getElementById("jupyter-config-data");
  if (leaving || !settings) return;
  leaving = true;
  const { baseUrl, kernelId } = JSON.parse(settings.textContent);
  const _xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)[1];
  navigator.sendBeacon(`${baseUrl}voila/api/shutdown/${kernelId}`, new URLSearchParams({ _xsrf }));
});
// A page restored by the Back button has already freed its kernel.
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A link to another of our pages keeps the token, so that it also opens for whoever is sent it.
function passToken({ target }) {
  const link = target.closest?.("a[href]");
  const token = new URLSearchParams(location.search).get("token");
  if (!token || !String(link?.href).startsWith(`${location.origin}/`)) return;
  const address = new URL(link.href);
  address.searchParams.set("token", token);
  link.href = address;
}
for (const type of ["click", "pointerover", "focusin"]) addEventListener(type, passToken, true);

// In a lesson, a panel with plots is wider than the prose.
addEventListener("boundlib-drawn", ({ target }) => {
  if (target.querySelector(".bl-plot")) target.closest(".bl-output")?.classList.add("bl-with-plots");
});

function stopped() {
  const dialog = document.getElementById("stopped");
  if (!leaving && !dialog.open) dialog.showModal();
}

function watch(kernel) {
  let lost;
  kernel.statusChanged.connect((_, status) => /restarting|dead/.test(status) && stopped());
  kernel.connectionStatusChanged.connect((_, status) => {
    clearTimeout(lost);
    if (status !== "connected") lost = setTimeout(stopped, 15_000);
  });
}

// Voila's own renderer gives up on a widget whose state takes about two seconds to come, as it may in a full class.
async function showWidgets(manager) {
  live = true;
  watch(manager.kernel);
  if (!manager.restoredStatus) await new Promise((resolve) => manager.restored.connect(resolve));
  document.getElementById("starting")?.remove();
  for (const place of document.querySelectorAll("[data-widget]")) {
    const { luminoWidget } = await manager.create_view(await manager.get_model(place.dataset.widget));
    const still = document.querySelector(`.bl-still[data-for="${place.dataset.widget}"]`);
    if (still) replaceStill(still, place);
    luminoWidget.constructor.attach(luminoWidget, place);
  }
}

// Voila announces that it has started by setting window.jupyterapp.
Object.defineProperty(window, "jupyterapp", {
  set: (app) => showWidgets(app.widgetManager).catch((error) => (console.error(error), stopped())),
});
