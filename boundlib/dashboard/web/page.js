// The page round the widgets: it loads plotly.js, shows the widgets, and says when the kernel has gone.

window.boundlibPlotly = new Promise((resolve) => (window.plotlyArrived = () => resolve(window.Plotly)));
window.voila_heartbeat = () => {};

// A figure that a lesson shows by itself, outside a panel.
async function drawBeside(script, { data, layout, config }) {
  const canvas = script.previousElementSibling;
  canvas.style.height = `${layout.height ?? 450}px`;
  const Plotly = await window.boundlibPlotly;
  new ResizeObserver(() => canvas.clientWidth && Plotly.react(canvas, data, { ...layout, width: canvas.clientWidth }, config)).observe(canvas);
}

// A closing page frees its kernel only if it can repeat this cookie, which Voila itself never sets.
if (!/\b_xsrf=/.test(document.cookie)) {
  const token = [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0"));
  document.cookie = `_xsrf=${token.join("")}; path=/; SameSite=Strict`;
}

let leaving = false;
addEventListener("beforeunload", () => (leaving = true));
// A page restored by the Back button has already freed its kernel.
addEventListener("pageshow", (event) => event.persisted && location.reload());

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
  watch(manager.kernel);
  if (!manager.restoredStatus) await new Promise((resolve) => manager.restored.connect(resolve));
  document.getElementById("starting")?.remove();
  for (const place of document.querySelectorAll("[data-widget]")) {
    const { luminoWidget } = await manager.create_view(await manager.get_model(place.dataset.widget));
    luminoWidget.constructor.attach(luminoWidget, place);
  }
}

// Voila announces that it has started by setting window.jupyterapp.
Object.defineProperty(window, "jupyterapp", {
  set: (app) => showWidgets(app.widgetManager).catch((error) => (console.error(error), stopped())),
});
