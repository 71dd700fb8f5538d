function card({ file, title, aim, minutes, needs }, at) {
  const after = needs.length ? ` · after lesson ${needs.join(" and ")}` : "";
  const words = [make("h3", {}, title), make("p", {}, aim), make("div.bl-help", {}, `${minutes} minutes${after}`)];
  const link = { href: `lessons/${file}`, target: "_blank" };
  return make("a.bl-card.bl-lesson-card", link, make("span", {}, String(at + 1)), make("div", {}, ...words));
}

export default {
  render({ model, el }) {
    const intro = "Each lesson starts with a puzzle, lets you try it on a live figure, and ends with exercises. They open in a new tab.";
    const head = make("div.bl-head", {}, make("div", {}, make("h2", {}, "A short course on error and information"), make("p", {}, intro)));
    el.append(make("div.bl", {}, head, make("div.bl-lesson-cards", {}, ...model.get("lessons").map(card))));
  },
};
