// Helpers for every widget. Text goes in as text nodes; only HTML escaped by plots/view.py is set as HTML.

function make(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  node.append(...children);
  return Object.assign(node, properties);
}

// Call `update` now and whenever a trait changes.
function follow(model, trait, update) {
  model.on(`change:${trait}`, () => update(model.get(trait)));
  update(model.get(trait));
}

// Put a widget's root in its place. Keys pressed in it are its own, and not JupyterLab's shortcuts.
function place(el, root) {
  root.addEventListener("focusin", ({ target }) => (target.dataset.lmSuppressShortcuts = "true"));
  el.append(root);
  return root;
}

// Give the kernel the page's address, and from then on keep the address in step with the kernel's state.
// A notebook's address belongs to JupyterLab.
function open(model) {
  const served = Boolean(document.body.dataset.voila);
  model.send({ do: "open", query: served ? location.search : "" });
  function write() {
    const { query, names } = model.get("address");
    const address = new URL(location.href);
    const others = [...address.searchParams].filter(([key]) => !names.some((name) => key === name || key.startsWith(`${name}.`)));
    address.search = new URLSearchParams([...new URLSearchParams(query), ...others]);
    history.replaceState(null, "", address);
    dispatchEvent(new Event("boundlib-address"));
  }
  let resting; // browsers limit how often a page may change its address
  if (served) model.on("change:address", () => (clearTimeout(resting), (resting = setTimeout(write, 100))));
}

// An ipywidget inside one of ours. It can be attached only once its place is on the page.
function embedded(model, id) {
  const node = make("div.bl-foreign");
  const watcher = new ResizeObserver(async () => {
    if (!node.isConnected) return;
    watcher.disconnect();
    const { luminoWidget } = await model.widget_manager.create_view(await model.widget_manager.get_model(id));
    if (node.isConnected) luminoWidget.constructor.attach(luminoWidget, node);
  });
  watcher.observe(node);
  return node;
}

function saveFile(name, href) {
  make("a", { download: name, href }).click();
}

// Returns a function that sends a request for a file. The ticket keeps other views of the widget from saving it too.
function fileAsker(model) {
  const ticket = String(Math.random());
  model.on("msg:custom", (message, buffers) => {
    if (message.ticket !== ticket) return;
    const address = URL.createObjectURL(new Blob(buffers));
    saveFile(message.save, address);
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  });
  return (request) => model.send({ ...request, ticket });
}

// A row of buttons, one of them pressed.
function segments(options, choose) {
  const buttons = options.map(([value, text]) => make("button", { type: "button", onclick: () => choose(value) }, text));
  const node = make("div.bl-segments", { role: "group" }, ...buttons);
  const show = (chosen) => buttons.forEach((button, at) => (button.ariaPressed = options[at][0] === chosen));
  return { node, show };
}

const UNITS = [["bits", "bits"], ["nats", "nats"]];

// The progress of a widget's worker, or its error. The stylesheet holds the bar back for a moment, so quick work never flickers.
// Between `expect(true)` and `expect(false)` it shows work before the kernel reports any, however slow the network is.
function statusLine(model, retry) {
  const bar = make("progress", { max: 1 });
  const text = make("span");
  const cancel = make("button.bl-quiet", { onclick: () => model.send({ do: "cancel" }) }, "Cancel");
  const again = make("button.bl-quiet", { onclick: retry }, "Try again");
  const node = make("div.bl-status", { role: "status" }, bar, text, cancel, again);
  let expected = false;
  function show() {
    const reported = model.get("status");
    const status = expected && !Object.keys(reported).length ? { text: "Working" } : reported;
    const kind = ["error", "cancelled", "waiting", "text"].find((key) => key in status) ?? "idle";
    const words = { cancelled: "Cancelled.", waiting: "There is no data to show yet." };
    node.dataset.kind = kind === "text" ? "working" : kind;
    text.textContent = words[kind] ?? status[kind] ?? "";
    bar.hidden = cancel.hidden = kind !== "text";
    again.hidden = !(retry && kind === "cancelled");
    if (status.share) bar.value = status.share;
    else bar.removeAttribute("value");
  }
  follow(model, "status", show);
  return { node, expect: (work) => work !== expected && ((expected = work), show()) };
}
