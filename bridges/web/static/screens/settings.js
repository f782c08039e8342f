import { fill, h } from "../lib/dom.js";
import { applyTheme, onOtherTab, recall, remember } from "../lib/local.js";
import { preferences } from "../service/api.js";
import { deviceSettings } from "../settings/devices.js";
import { preferencesForm } from "../settings/preferences.js";
import { quietHoursForm } from "../settings/quiet-hours.js";
import { field, segments, toggle } from "../ui/forms.js";
import { page, section } from "./page.js";

/** @param {AbortSignal} signal */
export function settingsScreen(signal) {
  const { pushes, devices } = deviceSettings(signal);
  const form = preferencesForm(preferences, "Use the defaults", signal);
  const local = h("div", "form", theme(), hideDetails());
  onOtherTab(() => fill(local, theme(), hideDetails()), signal, "theme", "hideDetails");
  return page(
    "Settings",
    signal,
    section("This device", h("div", "card padded form", local, pushes)),
    section("All conversations", h("div", "card padded", form)),
    section("Quiet hours", h("div", "card padded", quietHoursForm(signal))),
    section("Signed-in devices", devices),
  );
}

function theme() {
  /** @type {[string, string][]} */
  const themes = [
    ["", "Auto"],
    ["light", "Light"],
    ["dark", "Dark"],
  ];
  const choice = segments("Theme", themes, recall("theme"), (chosen) => {
    remember("theme", chosen);
    applyTheme();
  });
  return field("Theme", choice);
}

function hideDetails() {
  const hide = toggle(Boolean(recall("hideDetails")));
  hide.addEventListener("change", () => remember("hideDetails", hide.checked ? "yes" : ""));
  return field("Hide details", hide, "Fold a reply's details away under its summary.");
}
