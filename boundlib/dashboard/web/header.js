function render({ model, el }) {
  const go = (where) => model.send({ do: "go", ...where });
  el.innerHTML = model.get("html");
  const unit = segments(UNITS, (unit) => go({ unit }));
  el.querySelector(".bl-segments").replaceChildren(...unit.node.children);
  follow(model, "unit", unit.show);
  follow(model, "section", (current) => el.querySelectorAll("nav a").forEach((tab) => {
    tab.ariaCurrent = new URLSearchParams(tab.search).get("section") === current ? "page" : null;
    if (tab.ariaCurrent) tab.parentNode.scrollLeft = tab.offsetLeft - tab.parentNode.offsetLeft - 60;
  }));
  // A link to a section changes this page, unless it is opened in a new tab.
  function follows(event) {
    const link = event.target.closest?.("a[data-go]");
    if (!link || event.ctrlKey || event.metaKey || !el.closest(".bl-shell")?.contains(link)) return;
    event.preventDefault();
    event.stopPropagation();
    const query = new URLSearchParams(link.search);
    go({ section: query.get("section"), example: query.get("example") ?? "" });
  }
  document.addEventListener("click", follows, true);
  open(model);
  return () => document.removeEventListener("click", follows, true);
}

export default { render };
