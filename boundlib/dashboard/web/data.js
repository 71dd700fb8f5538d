function render({ model, el }) {
  const choose = (key) => model.send({ do: "choose", key });
  const menu = make("select", { name: "example", ariaLabel: "Data", onchange: () => choose(menu.value) });
  const [size, credit] = [make("div.bl-size"), make("div.bl-help")];
  const status = statusLine(model, () => choose(model.get("asked"))).node;
  place(el, make("div.bl.bl-data", {}, make("label", {}, "Data", menu), status, make("div.bl-about", {}, size, credit)));

  // The menu names the data that is on its way, or else the data on show, or else none.
  const choice = () => (model.get("status").text ? model.get("asked") : (model.get("about").key ?? "none"));
  let shown;
  follow(model, "about", (about) => {
    const own = about.own == null ? [] : [["", `Your data: ${about.own}`]];
    menu.replaceChildren(make("option", { value: "none", hidden: true }, "Choose…"));
    menu.append(...[...own, ...Object.entries(model.get("examples"))].map(([value, text]) => make("option", { value }, text)));
    menu.value = shown = choice();
    size.textContent = about.size ?? "";
    credit.textContent = about.credit ?? "";
  });
  for (const trait of ["status", "asked"]) model.on(`change:${trait}`, () => shown === choice() || (menu.value = shown = choice()));
  model.send({ do: "hello" });
}

export default { render };
