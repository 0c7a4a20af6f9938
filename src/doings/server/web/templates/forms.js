// Forms go as JSON, with a header that no other site can send.
const SLOW = 500; // milliseconds after which work must show

async function post(address, content) {
  const headers = { "Content-Type": "application/json", "X-Doings": "page" };
  const slow = setTimeout(() => say({ said: words.working }), SLOW);
  try {
    const reply = await fetch(address, { method: "POST", headers, body: JSON.stringify(content) });
    const result = await reply.json().catch(() => ({}));
    return reply.ok ? result : { detail: result.detail ?? words.refused };
  } catch {
    return { detail: words.unanswered };
  } finally {
    clearTimeout(slow);
    hush();
  }
}

// Sends again with each answer, until the service has no more questions. Null if it was refused or called off.
async function send(address, content) {
  const answers = new URLSearchParams();
  for (;;) {
    const { detail, ...result } = await post(answers.size ? `${address}?${answers}` : address, content);
    if (!detail) return result;
    const answer = await ask(detail.question ? detail : { question: detail[0].toUpperCase() + detail.slice(1) });
    if (!answer) return null;
    answers.set(detail.key, answer);
  }
}

async function submit(form, button) {
  const sent = [...form.querySelectorAll(FIELDS)].map((field) => [field, valueOf(field)]);
  const content = contentOf(form);
  if (button?.name) content[button.name] = button.value;
  const result = await send(form.getAttribute("action"), content);
  if (!result) return;
  if (result.go && new URL(result.go, location).pathname !== location.pathname) return location.assign(result.go);
  for (const [field, value] of sent) if (valueOf(field) === value) before.delete(field);
  form.closest("dialog")?.close();
  await refresh();
  noteShift();
  if (result.go) location.assign(result.go);
  if (result.said) say(result);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.matches("[aria-busy]")) return;
  form.setAttribute("aria-busy", "true");
  try {
    await submit(form, event.submitter);
  } finally {
    form.removeAttribute("aria-busy");
  }
});

document.addEventListener("change", ({ target }) => target.closest("[data-at-once]")?.requestSubmit());
