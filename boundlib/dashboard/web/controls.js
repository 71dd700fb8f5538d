// Each kind of control in controls.py: a function of its description that gives {node, show(value), readout?}.

function range(control, { min, max, step }, change) {
  const input = make("input", { type: "range", min, max, step, name: control.name, ariaLabel: control.label });
  input.oninput = () => change(Number(input.value));
  const readout = make("output");
  function show(position, text) {
    input.value = position;
    input.style.setProperty("--filled", `${(100 * (position - min)) / (max - min || 1)}%`);
    input.ariaValueText = readout.textContent = text;
  }
  return { node: input, readout, show };
}

const CONTROLS = {
  control({ widget, label }, _, model) {
    return { node: embedded(model, widget), bare: !label, show() {} };
  },
  slider(control, change) {
    const slider = range(control, { min: control.low, max: control.high, step: control.step }, change);
    const scale = control.unit === "%" ? 100 : 1;
    const digits = (String(Number((control.step * scale).toPrecision(10))).split(".")[1] ?? "").length;
    const format = new Intl.NumberFormat("en-GB", { minimumFractionDigits: digits, maximumFractionDigits: digits });
    return { ...slider, show: (value) => slider.show(value, `${format.format(value * scale)} ${control.unit}`.trim()) };
  },
  steps(control, change) {
    const { options } = control;
    const slider = range(control, { min: 0, max: options.length - 1, step: 1 }, (at) => change(options[at][0]));
    function show(value) {
      const at = Math.max(0, options.findIndex(([each]) => each === value));
      slider.show(at, options[at][1]);
    }
    return { ...slider, show };
  },
  choice({ options, name, label }, change) {
    if (options.length <= 3 && options.map(([, text]) => text).join("").length <= 22) {
      const row = segments(options, change);
      row.node.ariaLabel = label;
      return row;
    }
    const node = make("select", { name, ariaLabel: label }, ...options.map(([, text]) => make("option", {}, text)));
    node.onchange = () => change(options[node.selectedIndex][0]);
    return { node, show: (value) => (node.selectedIndex = options.findIndex(([each]) => each === value)) };
  },
  ticks({ options, name, least }, change) {
    const boxes = options.map(() => make("input", { type: "checkbox", name }));
    const ticked = () => options.filter((_, at) => boxes[at].checked).map(([value]) => value);
    for (const box of boxes) box.onchange = () => (ticked().length < least ? (box.checked = true) : change(ticked()));
    const node = make("div.bl-ticks", {}, ...boxes.map((box, at) => make("label", {}, box, options[at][1])));
    return { node, show: (values) => boxes.forEach((box, at) => (box.checked = values.includes(options[at][0]))) };
  },
  toggle({ name, label }, change) {
    const box = make("input", { type: "checkbox", name, onchange: () => change(box.checked) });
    return { node: make("div.bl-ticks", {}, make("label", {}, box, label)), bare: true, show: (on) => (box.checked = on) };
  },
  button({ name, label }, change) {
    let presses;
    const node = make("button.bl-button", { name, onclick: () => change(presses + 1) }, label);
    return { node, bare: true, show: (value) => (presses = value) };
  },
  entry({ name, label }, change) {
    const node = make("input", { type: "text", name, ariaLabel: label, onchange: () => change(node.value) });
    return { node, show: (text) => node === document.activeElement || (node.value = text) };
  },
};

// The scenarios and controls of a panel. `change` gets the settings that the visitor has changed.
function buildForm({ controls = [], scenarios = [] }, change, model) {
  const defaults = Object.fromEntries(controls.map((control) => [control.name, control.value]));
  const fields = controls.map((control) => {
    const input = CONTROLS[control.kind](control, (value) => change({ [control.name]: value }), model);
    const node = make(`div.bl-field.bl-is-${control.kind}`, {}, input.node);
    if (!input.bare) node.prepend(make("div.bl-label", {}, make("span", {}, control.label), input.readout ?? ""));
    if (control.help) node.append(make("div.bl-help", {}, control.help));
    return { control, input, node };
  });
  const group = (folded) => fields.filter(({ control }) => control.folded === folded).map(({ node }) => node);
  const nodes = [make("div.bl-fields", {}, ...group(false))];
  if (group(true).length) {
    nodes.push(make("details.bl-folded", {}, make("summary", {}, "More settings"), make("div.bl-fields", {}, ...group(true))));
  }
  const chips = scenarios.map(([title, some]) => make("button.bl-chip", { onclick: () => change({ ...defaults, ...some }) }, title));
  const same = (one, other) => String(one) === String(other);

  function show(changed) {
    const settings = { ...defaults, ...changed };
    for (const { control, input, node } of fields) {
      input.show(settings[control.name]);
      node.hidden = !Object.entries(control.when).every(([other, values]) => values.includes(settings[other]));
    }
    scenarios.forEach(([, some], at) => {
      chips[at].ariaPressed = Object.entries({ ...defaults, ...some }).every(([key, value]) => same(value, settings[key]));
    });
  }
  return { nodes: controls.length ? nodes : [], chips, show };
}
