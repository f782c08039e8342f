/** The signed-in devices, and whether this one takes pushes. */

import { h, sync } from "../lib/dom.js";
import { clockTime } from "../lib/time.js";
import * as api from "../service/api.js";
import { session } from "../service/http.js";
import { pushObstacle, setPushes } from "../service/push.js";
import { button, chip, copyButton, iconButton, perform } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { field, toggle } from "../ui/forms.js";
import { icon } from "../ui/icon.js";
import { openEditor, openForm, openSheet } from "../ui/sheet.js";

/** @param {AbortSignal} signal */
export function deviceSettings(signal) {
  const list = h("div", "list card");
  const pushing = toggle(false);
  const add = h("div", {}, button([icon("plus"), "Add a device"], showLink));
  const { element, refresh } = following(
    {
      content: h("div", "stack", list, add),
      load: () => Promise.all([api.devices(), api.thisDevice()]),
      draw([{ devices }, { device_id }]) {
        const all = devices.map((device) => ({ ...device, here: device.id === device_id }));
        sync(list, all, ({ id }) => id, deviceRow);
        pushing.checked = all.some(({ here, pushes }) => here && pushes);
      },
      staleAfter: ["devices.changed"],
    },
    signal,
  );
  const obstacle = pushObstacle();
  pushing.disabled = Boolean(obstacle);
  pushing.addEventListener("change", () =>
    perform(pushing, () => setPushes(pushing.checked).finally(refresh)),
  );
  const hint = obstacle || "When a wait ends, a reminder fires or an answer is needed.";
  return { pushes: field("Notifications", pushing, hint), devices: element };
}

/** @param {import("../service/types.js").Device & {here: boolean}} device */
function deviceRow({ id, name, created_at, seen_at, pushes, here }) {
  const title = name || "A browser";
  const signOut = async () => {
    await (here ? api.signOut() : api.revoke(id));
    if (here) session.dispatchEvent(new Event("lost"));
  };
  const rename = iconButton("pencil", `Rename ${title}`, () =>
    openEditor("Rename this device", "Name", title, (to) => api.renameDevice(id, to), 1),
  );
  rename.ariaHasPopup = "dialog";
  const warning = `${title} will need a new link to sign in again. Unused links that it made stop working too.`;
  const confirm = () => openForm("Sign this device out?", h("p", {}, warning), "Sign out", signOut);
  return h(
    "div",
    "padded row",
    h(
      "div",
      "grow",
      h("div", "row wrap", h("strong", {}, title), here && chip("This device", "accent")),
      h(
        "p",
        "hint",
        "Signed in ",
        clockTime(created_at),
        " · last seen ",
        clockTime(seen_at),
        pushes && " · takes notifications",
      ),
    ),
    rename,
    button("Sign out", confirm, "button small"),
  );
}

async function showLink() {
  const { url, qr } = await api.newLink();
  const onlyHere = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  openSheet("Add a device", () => [
    h(
      "p",
      {},
      "Scan the code or open the link on the other device. It works once, within an hour, and whoever opens it can run commands.",
    ),
    h("img", { class: "qr", src: qr, alt: "The link as a QR code" }),
    onlyHere &&
      h(
        "p",
        "bar warn",
        "Only this machine can open that address. For a phone, set CHECKBACK_PUBLIC_URL.",
      ),
    h(
      "div",
      "row",
      h("input", { readonly: true, value: url, "aria-label": "Sign-in link" }),
      copyButton(url),
    ),
  ]);
}
