// Forms go as JSON, with a header that no other site can send.
let fading;

function say(words) {
  const readout = document.querySelector(".readout");
  readout.textContent = words;
  clearTimeout(fading);
  fading = setTimeout(() => readout.textContent === words && readout.replaceChildren(), 5000);
}

// A name that ends in [] is a list, and any other checkbox is true or false.
function valuesOf(form, button) {
  const values = {};
  for (const [name, value] of new FormData(form)) {
    if (name.endsWith("[]")) (values[name.slice(0, -2)] ??= []).push(value);
    else values[name] = value;
  }
  for (const box of form.querySelectorAll("[type=checkbox]:not([name$='[]'])")) values[box.name] = box.checked;
  if (button?.name) values[button.name] = button.value;
  return values;
}

async function post(form, button) {
  const headers = { "Content-Type": "application/json", "X-Doings": "page" };
  const body = JSON.stringify(valuesOf(form, button));
  let reply;
  try {
    reply = await fetch(form.getAttribute("action"), { method: "POST", headers, body });
  } catch {
    throw new Error("no answer came, so this may not have been saved");
  }
  const result = await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(result.detail ?? `it was refused (${reply.status})`);
  return result;
}

// A refusal stays until it is dismissed, above any dialog.
function refuse(words) {
  const refusal = document.getElementById("refusal");
  refusal.querySelector("p").textContent = `${words[0].toUpperCase()}${words.slice(1)}.`;
  refusal.showModal();
}

const sending = new WeakSet();
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method === "dialog") return;
  event.preventDefault();
  const { confirm: question, reset, atOnce } = form.dataset;
  if ((sending.has(form) && atOnce === undefined) || (question && !confirm(question))) return;
  sending.add(form);
  try {
    const result = await post(form, event.submitter);
    if (result.go) return location.assign(result.go);
    form.closest("dialog")?.close();
    if (reset !== undefined) form.reset();
    await refresh();
    say(result);
  } catch (error) {
    refuse(error.message);
  } finally {
    sending.delete(form);
  }
});

document.addEventListener("change", ({ target }) => target.closest("[data-at-once]")?.requestSubmit());
