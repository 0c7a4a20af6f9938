// A click on a span, or Enter on the one that the arrow keys chose, opens it for correction.
const correction = document.getElementById("correction");
let correcting;

function correct(mark) {
  if (!correction || !mark?.dataset.span) return;
  const form = correction.querySelector("form");
  const [spanStart, spanEnd, start, end, ...activity] = mark.dataset.span.split(" ");
  const resident = mark.closest("[data-resident]").dataset.resident;
  const values = { span_start: spanStart, span_end: spanEnd, start, end, span_activity: activity.join(" "), resident };
  form.reset();
  for (const [name, value] of Object.entries(values)) if (form.elements[name]) form.elements[name].value = value;
  correction.querySelector(".day-name").textContent = mark.closest(".day").firstElementChild.textContent;
  correction.querySelector(".said span").textContent = mark.title;
  correcting = mark;
  choose(mark);
  document.querySelector(".readout").replaceChildren();
  if (!correction.open) {
    hush();
    correction.querySelector("details").open = false;
    correction.showModal();
    noteShift();
  }
  keepInView(mark.closest(".day"));
}

// The dialog sits at the foot of the window, and the row goes above it.
function keepInView(row) {
  const hidden = row.getBoundingClientRect().bottom + 12 - correction.getBoundingClientRect().top;
  if (hidden > 0) scrollBy(0, hidden);
}

// On a phone a span may be a pixel wide, so its neighbours are a tap away.
function step(by) {
  const marks = [...correcting.parentElement.querySelectorAll("i:not([data-span=''])")];
  correct(marks[marks.indexOf(correcting) + by] ?? correcting);
}

document.addEventListener("click", ({ target }) => {
  if (target === correction || target.matches("[data-close]")) correction.close();
  else if (target.dataset.step) step(Number(target.dataset.step));
  else if (correction?.open) correcting.classList.add("chosen");
  else correct(target.closest("i[data-span]"));
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".track")) return;
  event.preventDefault();
  correct(event.target.querySelector(".chosen"));
});
correction?.addEventListener("close", () => {
  correcting.classList.add("chosen");
  correcting.closest(".track")?.focus({ preventScroll: true });
});
