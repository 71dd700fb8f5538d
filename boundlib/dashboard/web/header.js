function render({ model, el }) {
  const inVoila = Boolean(document.body.dataset.voila);
  const go = (where) => model.send({ do: "go", ...where });
  const sections = model.get("sections");
  const tabs = sections.map(([section, title]) => make("button", { onclick: () => go({ section }) }, title));
  const unit = segments(UNITS, (unit) => go({ unit }));
  unit.node.ariaLabel = "Unit of information";
  const brand = make("div.bl-brand", { title: `Version ${model.get("version")}`, innerHTML: model.get("mark") });
  brand.append(make("h1", {}, "boundlib"));
  const nav = make("nav", { ariaLabel: "Sections" }, ...tabs);
  el.append(make("div.bl.bl-header", {}, make("header", {}, brand, nav, unit.node)));

  const query = new URLSearchParams(inVoila ? location.search : "");
  const usual = { section: "theory", unit: "bits", example: "digits" };
  model.send({ do: "hello" });
  go(Object.fromEntries(Object.keys(usual).map((key) => [key, query.get(key) ?? ""])));

  follow(model, "section", (current) => tabs.forEach((tab, at) => (tab.ariaCurrent = sections[at][0] === current ? "page" : null)));
  follow(model, "unit", unit.show);
  for (const key of inVoila ? Object.keys(usual) : []) {
    model.on(`change:${key}`, () => {
      const address = new URL(location.href);
      if (["", usual[key]].includes(model.get(key))) address.searchParams.delete(key);
      else address.searchParams.set(key, model.get(key));
      history.replaceState(null, "", address);
    });
  }
  // Heavy imports would slow the first figure, so the data waits for it.
  document.addEventListener("boundlib-drawn", () => model.send({ do: "drawn" }), { once: true });
}

export default { render };
