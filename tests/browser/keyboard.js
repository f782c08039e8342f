/** Follows the focus as Tab is pressed, and notes whatever a person with no mouse would miss. */
(() => {
  const NATIVE = "a[href], button, input, select, summary, textarea";
  // A click on these only closes them, as Escape or time does.
  const CLOSES = "dialog, .toast";

  const clickable = new WeakSet();
  const listen = EventTarget.prototype.addEventListener;
  Element.prototype.addEventListener = function (type, ...rest) {
    if (/click|(mouse|pointer|touch)(down|up|start|end)/.test(type)) clickable.add(this);
    return listen.call(this, type, ...rest);
  };

  const nameOf = (element) =>
    `${element.localName} “${element.ariaLabel ?? element.textContent.slice(0, 40)}”`;

  /** All that a mouse can use. */
  function controls() {
    const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
    return [...scope.querySelectorAll("*")].filter(
      (element) =>
        (element.matches(NATIVE) || clickable.has(element)) &&
        !element.matches(`:disabled, ${CLOSES}`) &&
        element.checkVisibility(),
    );
  }

  /** Why the focus cannot be seen, if it cannot. */
  function hiddenBy(focused) {
    let ringed = focused;
    const hasRing = ({ outlineStyle, outlineWidth, opacity }) =>
      outlineStyle !== "none" && outlineWidth !== "0px" && opacity !== "0";
    while (ringed && !hasRing(getComputedStyle(ringed))) ringed = ringed.parentElement;
    if (!ringed?.checkVisibility({ opacityProperty: true })) return "shows no focus ring";

    const box = ringed.getClientRects()[0];
    const { outlineOffset, outlineWidth } = getComputedStyle(ringed);
    const reach = Number.parseFloat(outlineOffset) + Number.parseFloat(outlineWidth) / 2;
    let sides = [box.left - reach, box.right + reach, box.top - reach, box.bottom + reach];
    for (let above = ringed.parentElement; above; above = above.parentElement) {
      if (getComputedStyle(above).overflow === "visible") continue;
      const { left, right, top, bottom } = above.getBoundingClientRect();
      const within = (at, side) => (side < 2 ? at >= left && at <= right : at >= top && at <= bottom);
      sides = sides.map((at, side) => (within(at, side) ? at : Number.NaN));
    }
    if (sides.filter(Number.isNaN).length > 1) return "has its focus ring cut off";
    const onTop = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    if (!(ringed.contains(onTop) || onTop?.closest(".toast"))) return "is covered or out of view";
  }

  let [reached, problems, first] = [];
  window.keyboardWalk = {
    begin() {
      [reached, problems, first] = [new Set(), [], undefined];
    },
    /** True once the focus has come full circle. */
    step() {
      const focused = document.activeElement;
      if (focused === first) return true;
      if (focused === document.body) return false;
      if (!first?.isConnected) first = focused;
      // The arrow keys move within a group of radio buttons.
      const group = focused.type === "radio" ? document.getElementsByName(focused.name) : [focused];
      for (const element of group) reached.add(element);
      const why = hiddenBy(focused);
      if (why) problems.push(`${nameOf(focused)} ${why}`);
      return false;
    },
    end() {
      // One that was redrawn meanwhile is known by its name.
      const redrawn = new Set([...reached].filter((one) => !one.isConnected).map(nameOf));
      const missed = controls().filter((one) => !(reached.has(one) || redrawn.has(nameOf(one))));
      return [...problems, ...missed.map((one) => `${nameOf(one)} is out of Tab's reach`)];
    },
  };
})();
