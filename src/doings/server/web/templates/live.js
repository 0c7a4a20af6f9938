// The page asks for itself again every few seconds, and says so when no answer comes.
const live = document.getElementById("live");
const PATIENCE = 10000;
let asked = 0;
let timer;

// Changes `old` only where it differs, so that focus, typed text and open sections survive.
function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.matches(".chosen")) fresh.classList.add("chosen");
  if (old.matches("details")) fresh.open = old.open;
  if (old.matches("[aria-busy]")) fresh.setAttribute("aria-busy", "true");
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old.childElementCount || old.innerHTML !== fresh.innerHTML) morphChildren(old, fresh);
}

// Elements are matched by id, and otherwise in order. Text is simply replaced.
function morphChildren(old, fresh) {
  const oldIds = new Set([...old.children].map((child) => child.id));
  const freshIds = new Set([...fresh.children].map((child) => child.id));
  for (const node of [...old.childNodes]) if (!node.tagName || (node.id && !freshIds.has(node.id))) node.remove();
  const kept = [...old.children];
  for (const node of [...fresh.childNodes]) {
    if (kept.length && node.tagName && (!node.id || oldIds.has(node.id))) morph(kept.shift(), node);
    else old.insertBefore(node, kept[0] ?? null);
  }
  for (const node of kept) node.remove();
}

function showLost(isLost) {
  const banner = document.getElementById("lost");
  if (isLost && banner.hidden) banner.querySelector("b").textContent = live.dataset.lost;
  banner.hidden = !isLost;
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++asked;
  let page = null;
  try {
    const reply = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE) });
    if (reply.redirected || reply.status === 403) return location.reload();
    page = new DOMParser().parseFromString(await reply.text(), "text/html");
  } catch {
    // The banner says it.
  }
  if (turn !== asked) return;
  const fresh = page?.getElementById("live");
  if (fresh) {
    document.title = page.title;
    morph(live, fresh);
    showServedValues();
    const choices = document.querySelector("dialog:not([open]) #choices");
    choices?.replaceWith(page.getElementById("choices") ?? choices);
  }
  showLost(!fresh);
  timer = setTimeout(refresh, document.hidden ? 60000 : live.dataset.every * 1000);
}

if (live) {
  timer = setTimeout(refresh, live.dataset.every * 1000);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("online", refresh);
}
