// What comes back from a form: word of what changed, a question, or a refusal. All words come from the page.
const toast = document.getElementById("toast");
const words = document.getElementById("words").dataset;
const SHOWN_FOR = 8000;
const UNDO_SHOWN_FOR = 30000;
let fading;

function say({ said, undo }) {
  toast.querySelector("p").textContent = said;
  toast.querySelector("form").hidden = !undo;
  toast.querySelector("[name=key]").value = undo ?? "";
  toast.classList.add("shown");
  clearTimeout(fading);
  fading = setTimeout(fade, undo ? UNDO_SHOWN_FOR : SHOWN_FOR);
}

function fade() {
  if (toast.matches(":focus-within")) fading = setTimeout(fade, SHOWN_FOR);
  else hush();
}

function hush() {
  toast.classList.remove("shown");
  toast.querySelector("p").replaceChildren();
}

// Gives the place of the chosen option as text, or "" for none. With no options it is a refusal.
function ask({ question, details = [], options = [] }) {
  const dialog = document.getElementById("asking");
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const cancel = element("button", { textContent: options.length ? words.cancel : words.ok, value: "" });
  const buttons = options.map((textContent, value) => element("button", { textContent, value, className: "main" }));
  dialog.querySelector("h2").textContent = question;
  dialog.querySelector("ul").replaceChildren(...details.map((textContent) => element("li", { textContent })));
  dialog.querySelector(".buttons").replaceChildren(cancel, ...buttons);
  dialog.returnValue = "";
  dialog.showModal();
  cancel.focus({ preventScroll: true });
  noteShift();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

toast.querySelector("[data-hush]").addEventListener("click", hush);
