export default {
  render({ model, el }) {
    const root = place(el, make("div.bl.bl-measure"));
    let form, built, settings, touched = 0;
    function change(changed) {
      touched = Date.now();
      form.show((settings = { ...settings, ...changed }));
      model.send({ do: "set", settings: changed });
    }
    follow(model, "form", ({ controls, settings: kept }) => {
      if (built !== JSON.stringify(controls)) {
        built = JSON.stringify(controls);
        form = buildForm({ controls }, change);
        root.replaceChildren(...form.nodes);
      } else if (root.contains(document.activeElement) && Date.now() - touched < 5000) {
        return; // the echo of an earlier move must not pull the slider back
      }
      form.show((settings = kept));
    });
    model.send({ do: "hello" });
  },
};
