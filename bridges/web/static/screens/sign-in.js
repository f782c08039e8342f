import { h } from "../lib/dom.js";
import { entitle } from "../lib/places.js";
import { reason } from "../lib/words.js";
import { inlineMarkdown } from "../markdown/render.js";
import { signIn } from "../service/api.js";
import { field, form } from "../ui/forms.js";
import { logo } from "../ui/icon.js";

// The order matters, because Edge also says Chrome, and Chrome also says Safari.
const BROWSERS = {
  Edg: "Edge",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  CriOS: "Chrome",
  Chrome: "Chrome",
  Safari: "Safari",
};
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Mac: "macOS",
  Windows: "Windows",
  Linux: "Linux",
};

/** @param {string} link */
export function codeIn(link) {
  return /#code=([\w-]+)/.exec(link)?.[1];
}

/** @param {string} code */
export function signInWith(code) {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => Object.entries(names).find(([sign]) => navigator.userAgent.includes(sign))?.[1],
  );
  return signIn(code, [browser ?? "A browser", system].filter(Boolean).join(" on "));
}

/**
 * An app on an iPhone's Home Screen cannot be opened by a link, so one can be pasted too.
 * @param {() => unknown} proceed
 * @param {unknown} problem
 */
export function signInScreen(proceed, problem) {
  entitle("Sign in");
  const link = h("input", {
    required: true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
  });
  const submit = async () => {
    await signInWith(codeIn(link.value) ?? link.value);
    await proceed();
  };
  const how =
    "Run `checkback link` where Checkback is running, then open the link or scan its QR code.";
  return h(
    "main",
    "gate",
    h(
      "div",
      "empty",
      logo(56),
      h("h1", {}, "Sign in to Checkback"),
      h("p", {}, inlineMarkdown(how)),
      Boolean(problem) &&
        h("div", { class: "bar warn", role: "alert" }, inlineMarkdown(reason(problem))),
      form(field("Or paste the link here", link), "Sign in", submit),
    ),
  );
}
