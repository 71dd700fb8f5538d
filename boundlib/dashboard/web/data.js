function render({ model, el }) {
  const choose = (key) => model.send({ do: "choose", key });
  const menu = make("select", { name: "example", ariaLabel: "Data", onchange: () => choose(menu.value) });
  const [size, credit] = [make("div.bl-size"), make("div.bl-help")];
  const status = statusLine(model, () => choose(model.get("asked"))).node;
  el.append(make("div.bl.bl-data", {}, make("label", {}, "Data", menu), status, make("div.bl-about", {}, size, credit)));

  function show() {
    const about = model.get("about");
    const own = about.own == null ? [] : [["", `Your data: ${about.own}`]];
    menu.replaceChildren(...[...own, ...Object.entries(model.get("examples"))].map(([value, text]) => make("option", { value }, text)));
    menu.value = model.get("status").text ? model.get("asked") : (about.key ?? model.get("asked"));
    size.textContent = about.size ?? "";
    credit.textContent = about.credit ?? "";
  }
  follow(model, "about", show);
  // After a failure or a cancel the menu goes back to the data on show.
  model.on("change:status", () => model.get("status").text || show());
  model.on("change:asked", () => (menu.value = model.get("asked")));
  model.send({ do: "hello" });
}

export default { render };
